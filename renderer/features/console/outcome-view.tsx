import type { ReactElement, ReactNode } from 'react';
import { formatDuration, visible } from '#core/base/display.ts';
import { methodOf } from '#core/protocol/methods.ts';
import type { SendStatus } from '#electron/contract/console.ts';
import type { ExchangeView } from '#electron/contract/requests.ts';
import { JsonView } from '#renderer/features/viewers/index.ts';
import { engine, useQuery } from '#renderer/services/engine.ts';
import { FrameLink } from '#renderer/services/frame-link.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { Empty, Notice } from '#renderer/ui/notice.tsx';
import { type Sent, sendTemplate } from './store.ts';

function Pending({ tab, exchange: { hint, request, method } }: { tab: number; exchange: ExchangeView }): ReactElement {
  const cancel = <Button onClick={() => engine.cancel({ tab, frame: request })}>Cancel</Button>;
  return (
    <div className="fill console-late">
      {hint && <Notice tone="warning">{hint}</Notice>}
      <Empty actions={cancel}>
        {methodOf(method).staysOpen ? 'It stays open. What it brings shows under Notifications.' : 'No reply yet.'}
      </Empty>
    </div>
  );
}

function Body({ tab, outcome }: { tab: number; outcome: SendStatus }): ReactNode {
  const { exchange, status, answer, remark, probe } = outcome;
  const frame = exchange && exchange.response >= 0 ? exchange.response : answer;
  const { state, cause, meaning } = exchange ?? {};
  return (
    <>
      {remark && (
        <Notice
          tone={remark.tone}
          actions={probe && <Button onClick={() => sendTemplate(tab, probe)}>{probe.label}</Button>}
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
      {frame !== undefined && <JsonView tab={tab} frame={frame} path={[]} />}
      {frame === undefined && exchange?.state === 'pending' && <Pending tab={tab} exchange={exchange} />}
      {frame === undefined && !exchange && !remark && (
        <Empty>{status ? 'The response has no body.' : 'No response yet.'}</Empty>
      )}
    </>
  );
}

/** The reply to the message that was last sent or recalled. */
export function OutcomeView({ tab, sent }: { tab: number; sent: Sent | undefined }): ReactElement {
  const outcome = useQuery('outcomeOf', sent && { tab, frame: sent.frame }, 'state').fresh;
  const { response = -1, ms } = outcome?.exchange ?? {};
  const answer = response >= 0 ? response : outcome?.answer;
  const facts = [sent?.label, outcome?.status?.replace(/^HTTP\S+/, 'HTTP'), ms !== undefined && formatDuration(ms)];
  return (
    <fieldset className="fill" aria-label="Reply">
      <header>
        <h3>Reply</h3>
        <span className="dim clip grow">{facts.filter(Boolean).join(' · ')}</span>
        {sent && <FrameLink tab={tab} frame={answer ?? sent.frame} />}
      </header>
      {!sent && <Empty>Send a message, and its reply shows here.</Empty>}
      {outcome && <Body key={sent?.frame} tab={tab} outcome={outcome} />}
    </fieldset>
  );
}
