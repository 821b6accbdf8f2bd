import type { ReactElement, ReactNode } from 'react';
import { formatDuration, formatSize, oneLine } from '#core/base/display.ts';
import { nameOfLoss } from '#core/protocol/causes.ts';
import type { ExchangeView } from '#electron/contract/requests.ts';
import { CallResult } from '#renderer/features/tools/call-result.tsx';
import { Rounds } from '#renderer/features/tools/rounds.tsx';
import { JsonView } from '#renderer/features/viewers/index.ts';
import { useCommands } from '#renderer/services/commands.ts';
import { engine, useQuery } from '#renderer/services/engine.ts';
import { FrameLink } from '#renderer/services/frame-link.tsx';
import { useCanSend } from '#renderer/services/tabs.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Empty, Notice } from '#renderer/ui/notice.tsx';
import { ReadResult } from './read-result.tsx';

interface Props {
  tab: number;
  exchange: ExchangeView;
  /** Shown with an error. */
  aside?: ReactNode;
}

function describeLimits({ limits }: ExchangeView): string | undefined {
  if (!limits) return undefined;
  const parts = [
    limits.idle && `${formatDuration(limits.idle)} without progress`,
    limits.total && `${formatDuration(limits.total)} in all`,
  ].filter(Boolean);
  return parts.length > 0 ? `Gives up after ${parts.join(', or ')}.` : 'There is no time limit.';
}

function Pending({ tab, exchange }: Props): ReactElement {
  const { progress, hint, method, request } = exchange;
  const canSend = useCanSend(tab);
  const isAsking = Boolean(useQuery('question', { tab }, 'inputs').data?.count);
  const cancel = (): Promise<void> => engine.cancel({ tab, frame: request });
  useCommands([{ id: 'request.cancel', title: 'Cancel this request', keys: 'Mod+.', disabled: !canSend, run: cancel }]);
  return (
    <div className="fill pending">
      {hint && <Notice tone="warning">{hint}</Notice>}
      <Empty title={`Waiting for the reply to ${method}`} actions={canSend && <Button onClick={cancel}>Cancel</Button>}>
        {progress && (
          <p>
            <progress
              aria-label="Progress"
              value={progress.total ? progress.progress : undefined}
              max={progress.total}
            />
            <br />
            {progress.progress}
            {progress.total !== undefined && ` of ${progress.total}`} {oneLine(progress.message ?? '')}
          </p>
        )}
        {isAsking ? 'No limit runs while the server’s question is open.' : describeLimits(exchange)}
      </Empty>
    </div>
  );
}

function Failed({ tab, exchange, aside }: Props): ReactElement {
  const { state, code, meaning, cause, response, responsePath } = exchange;
  const title =
    state === 'error' ? `${code ?? ''} ${meaning?.name}`.trim() : state === 'lost' ? nameOfLoss(exchange) : 'Cancelled';
  return (
    <div className="fill">
      <Notice tone={state === 'cancelled' ? 'info' : 'error'}>
        <strong>{title}</strong>
        <p className={state === 'error' ? 'mono' : ''}>{cause}</p>
        {meaning && <p className="dim">{meaning.meaning}</p>}
        {state === 'error' && aside}
      </Notice>
      {state === 'error' && <JsonView tab={tab} frame={response} path={[...responsePath, 'error']} />}
    </div>
  );
}

function Outcome({ tab, exchange, aside }: Props): ReactElement {
  const { state, method, interim, response, responsePath } = exchange;
  if (state === 'pending' || state === 'resent') return <Pending tab={tab} exchange={exchange} />;
  if (state !== 'ok') return <Failed tab={tab} exchange={exchange} aside={aside} />;
  if (!interim && method === 'resources/read') return <ReadResult tab={tab} exchange={exchange} />;
  if (!interim && (method === 'tools/call' || method === 'prompts/get'))
    return <CallResult tab={tab} exchange={exchange} />;
  return <JsonView tab={tab} frame={response} path={[...responsePath, 'result']} />;
}

/** A request's progress or outcome, with a link to its frame. */
export function ExchangeResult({ tab, exchange, aside }: Props): ReactElement {
  const { request, method, ms, size, ttlMs, cacheScope } = exchange;
  const facts = [
    method,
    ms !== undefined && formatDuration(ms),
    size !== undefined && `${formatSize(size)} on the wire`,
    ttlMs && `ttlMs ${ttlMs}`,
    cacheScope && `cacheScope ${cacheScope}`,
  ];
  return (
    <div className="fill">
      <Rounds tab={tab} exchange={exchange} />
      <Outcome tab={tab} exchange={exchange} aside={aside} />
      <footer className="exchange-facts">
        <span className="clip grow dim">{facts.filter(Boolean).join(' · ')}</span>
        <FrameLink tab={tab} frame={request} />
      </footer>
    </div>
  );
}
