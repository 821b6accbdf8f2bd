import './tools.css';
import type { ReactElement } from 'react';
import type { ExchangeView } from '#electron/contract/requests.ts';
import { useQuery } from '#renderer/services/engine.ts';
import { selectFrame } from '#renderer/services/selection.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Notice } from '#renderer/ui/notice.tsx';

/** The rounds of a request that asked for input, each a link to its frames. Nothing, for a request of one round. */
export function Rounds({ tab, exchange }: { tab: number; exchange: ExchangeView }): ReactElement | null {
  const { data, stale } = useQuery('rounds', { tab, frame: exchange.request }, 'state');
  if (!data || stale || (data.rounds.length < 2 && !exchange.interim)) return null;
  return (
    <>
      <ol className="rounds" aria-label="Rounds">
        {data.rounds.map(({ request, asks, outcome }, position) => (
          <li key={request}>
            <Button variant="link" title={`Frame ${request}`} onClick={() => selectFrame(tab, request)}>
              Round {position + 1}
            </Button>{' '}
            <span className="dim">{asks.length > 0 ? `asks for ${asks.join(', ')}` : outcome}</span>
          </li>
        ))}
      </ol>
      {data.stopped && <Notice tone="warning">{data.stopped}</Notice>}
    </>
  );
}
