import type { ReactNode } from 'react';
import { useQuery } from '#renderer/services/engine.ts';
import { useTabSummary } from '#renderer/services/tabs.ts';
import { Empty } from '#renderer/ui/notice.tsx';
import { ExchangeResult } from './exchange-result.tsx';

/** The latest read of a URI. `aside` is shown with an error. */
export function LatestRead({ tab, uri, aside }: { tab: number; uri: string; aside?: ReactNode }): ReactNode {
  const read = { tab, method: 'resources/read', subject: uri };
  const { data: exchange, stale } = useQuery('latestExchange', read, 'state');
  const summary = useTabSummary(tab);
  if (stale) return null;
  if (exchange) return <ExchangeResult tab={tab} exchange={exchange} aside={aside} />;
  if (!summary?.live) return <Empty title="Not read">This trace has no read of this resource.</Empty>;
  return (
    <Empty title="Not read yet">{summary.state === 'ready' ? 'Press Read.' : 'Connect first, then press Read.'}</Empty>
  );
}
