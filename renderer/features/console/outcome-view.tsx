import type { ReactElement, ReactNode } from 'react';
import { formatDuration, visible } from '#core/base/display.ts';
import type { SendStatus } from '#electron/contract/console.ts';
import type { ExchangeView } from '#electron/contract/requests.ts';
import { JsonView } from '#renderer/features/viewers/index.ts';
import { engine, useQuery } from '#renderer/services/engine.ts';
import { selectFrame } from '#renderer/services/selection.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Empty, Notice } from '#renderer/ui/notice.tsx';
import { attempt } from '#renderer/ui/toast.tsx';
import { type Sent, sendStarter } from './store.ts';

function Pending({ tab, exchange: { hint, request, method } }: { tab: number; exchange: ExchangeView }): ReactElement {
  const cancel = <Button onClick={() => attempt(() => engine.cancel({ tab, frame: request }))}>Cancel</Button>;
  return (
    <div className="fill console-late">
      {hint && <Notice tone="warning">{hint}</Notice>}
      <Empty actions={cancel}>
        {method === 'subscriptions/listen'
          ? 'It stays open. What it brings shows under Notifications.'
          : 'No reply yet.'}
      </Empty>
    </div>
  );
}

function Body({
  tab,
  outcome: { exchange, status, answer, remark, probe },
}: {
  tab: number;
  outcome: SendStatus;
}): ReactNode {
  const frame = exchange && exchange.response >= 0 ? exchange.response : answer;
  const { state, cause, meaning } = exchange ?? {};
  return (
    <>
      {remark && (
        <Notice
          tone={remark.tone}
          actions={probe && <Button onClick={() => attempt(() => sendStarter(tab, probe))}>{probe.label}</Button>}
        >
          {visible(remark.text)}
        </Notice>
      )}
      {meaning && (
        <Notice tone="error">
          <strong>{meaning.name}.</strong> {meaning.meaning}
        </Notice>
      )}
      {state === 'lost' && <Notice tone="error">{visible(cause ?? 'No reply can come any more.')}</Notice>}
      {state === 'cancelled' && <Notice>{visible(cause ?? 'Cancelled.')}</Notice>}
      {frame !== undefined && <JsonView source={{ tab, frame, as: 'json', path: [] }} />}
      {frame === undefined && exchange?.state === 'pending' && <Pending tab={tab} exchange={exchange} />}
      {frame === undefined && !exchange && !remark && (
        <Empty>{status ? 'The response has no body.' : 'No response yet.'}</Empty>
      )}
    </>
  );
}

/** What came of the message that was sent last, or recalled. */
export function OutcomeView({ tab, sent }: { tab: number; sent: Sent | undefined }): ReactElement {
  const { data, stale } = useQuery('outcomeOf', sent && { tab, frame: sent.frame }, 'state');
  const outcome = stale ? undefined : data;
  const { response = -1, ms } = outcome?.exchange ?? {};
  const answer = response >= 0 ? response : outcome?.answer;
  const facts = [sent?.label, outcome?.status?.replace(/^HTTP\S+/, 'HTTP'), ms !== undefined && formatDuration(ms)];
  return (
    <fieldset className="fill" aria-label="Reply">
      <header>
        <h3>Reply</h3>
        <span className="dim clip grow">{facts.filter(Boolean).join(' · ')}</span>
        {sent && (
          <Button variant="link" onClick={() => selectFrame(tab, answer ?? sent.frame)}>
            Frame {answer ?? sent.frame}
          </Button>
        )}
      </header>
      {!sent && <Empty>Send a message, and its reply shows here.</Empty>}
      {outcome && <Body key={sent?.frame} tab={tab} outcome={outcome} />}
    </fieldset>
  );
}
