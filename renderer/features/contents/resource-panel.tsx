import type { ReactElement, ReactNode } from 'react';
import { useQuery } from '#renderer/services/engine.ts';
import { useTabSummary } from '#renderer/services/tabs.ts';
import { Empty } from '#renderer/ui/notice.tsx';
import { ExchangeResult } from './exchange-result.tsx';
import { UriBar } from './uri-bar.tsx';

/** The latest read of a URI, whoever made it. `aside` follows an error. */
export function LatestRead({ tab, uri, aside }: { tab: number; uri: string; aside?: ReactNode }): ReactNode {
  const { data: exchange, stale } = useQuery(
    'latestExchange',
    { tab, method: 'resources/read', subject: uri },
    'state',
  );
  const summary = useTabSummary(tab);
  if (stale) return null;
  if (exchange) return <ExchangeResult tab={tab} exchange={exchange} aside={aside} />;
  if (!summary?.live) return <Empty title="Not read">This trace has no read of this resource.</Empty>;
  return (
    <Empty title="Not read yet">{summary.state === 'ready' ? 'Press Read.' : 'Connect first, then press Read.'}</Empty>
  );
}

export function ResourcePanel({
  tab,
  uri,
  descriptor,
}: {
  tab: number;
  uri: string;
  descriptor: ReactNode;
}): ReactElement {
  return (
    <>
      <UriBar tab={tab} uri={uri} />
      {descriptor}
      <LatestRead tab={tab} uri={uri} />
    </>
  );
}
