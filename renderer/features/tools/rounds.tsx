import './tools.css';
import type { ReactElement } from 'react';
import type { ExchangeView } from '#electron/contract/requests.ts';
import { useQuery } from '#renderer/services/engine.ts';
import { FrameLink } from '#renderer/services/frame-link.tsx';
import { Notice } from '#renderer/ui/notice.tsx';

/** Links to the rounds of a request that asked for input. Renders nothing for a single round. */
export function Rounds({ tab, exchange }: { tab: number; exchange: ExchangeView }): ReactElement | null {
  const data = useQuery('rounds', { tab, frame: exchange.request }, 'state').fresh;
  if (!data || (data.rounds.length < 2 && !exchange.interim)) return null;
  return (
    <>
      <ol className="rounds" aria-label="Rounds">
        {data.rounds.map(({ request, asks, outcome }, position) => (
          <li key={request}>
            <FrameLink tab={tab} frame={request} title={`Frame ${request}`}>
              Round {position + 1}
            </FrameLink>{' '}
            <span className="dim">{asks.length > 0 ? `asks for ${asks.join(', ')}` : outcome}</span>
          </li>
        ))}
      </ol>
      {data.stopped && <Notice tone="warning">{data.stopped}</Notice>}
    </>
  );
}
