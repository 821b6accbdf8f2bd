import { type CSSProperties, type ReactElement, useState } from 'react';
import { quoteValue } from '#core/analysis/filter/tokens.ts';
import { formatCount, formatDuration, formatSize, oneLine } from '#core/base/display.ts';
import type { MethodStats, StatsOrder } from '#electron/contract/trace.ts';
import { engine, useVersion } from '#renderer/services/engine.ts';
import { usePagedRows } from '#renderer/services/use-paged-rows.ts';
import { Empty } from '#renderer/ui/notice.tsx';
import { VirtualList } from '#renderer/ui/virtual-list.tsx';
import { narrowFilter } from './filter-bar.tsx';
import { viewOf, viewState } from './view-state.ts';

interface StatsColumn {
  order: StatsOrder;
  title: string;
  cell(stats: MethodStats): string;
}

const latencyColumn = (order: keyof NonNullable<MethodStats['latency']>): StatsColumn => ({
  order,
  title: order,
  cell: ({ latency }) => (latency ? formatDuration(latency[order]) : ''),
});

const COLUMNS: StatsColumn[] = [
  { order: 'method', title: 'Method', cell: ({ method }) => oneLine(method.replace(/^notifications\//, '')) },
  { order: 'count', title: 'Count', cell: ({ count }) => formatCount(count) },
  { order: 'errors', title: 'Errors', cell: ({ errors }) => formatCount(errors) },
  { order: 'bytes', title: 'Bytes', cell: ({ bytes }) => formatSize(bytes) },
  ...(['p50', 'p95', 'p99', 'max'] as const).map(latencyColumn),
];

/** Counts, errors, bytes and latencies of the rows that the filter and the time range leave. */
export function Methods({ tab }: { tab: number }): ReactElement {
  const view = viewOf(tab, viewState.use(tab));
  const [order, setOrder] = useState<StatsOrder>('count');
  const [selected, setSelected] = useState<number>();
  const rows = usePagedRows(
    (range) => engine.traceMethods({ ...view, order, range }),
    `${JSON.stringify(view)} ${order}`,
    useVersion(tab, 'frames'),
  );
  const { rowAt, data, error } = rows;
  const listRowsOf = (stats: MethodStats | undefined): void => {
    if (!stats) return;
    narrowFilter(tab, `method=${quoteValue(stats.method)}`);
    viewState.set(tab, { mode: 'list' });
  };
  const widest = Math.max(0, ...(data?.rows ?? []).map(({ count }) => formatCount(count).length));
  if (error || data?.total === 0) return <Empty>{error ?? 'There are no requests or notifications to count.'}</Empty>;
  return (
    <div className="fill trace-rows mono" style={{ '--digits': widest } as CSSProperties}>
      <div className="trace-heading">
        {COLUMNS.map((column) => (
          <button
            key={column.order}
            type="button"
            className={`trace-stat ${column.order}`}
            aria-pressed={column.order === order}
            title={`Sort by ${column.title.toLowerCase()}`}
            onClick={() => setOrder(column.order)}
          >
            {column.title}
          </button>
        ))}
      </div>
      <VirtualList
        label="Methods"
        rows={rows}
        selected={selected}
        onSelect={(position, by) => (by === 'key' ? setSelected(position) : listRowsOf(rowAt(position)))}
        onKeyDown={({ key }) => key === 'Enter' && listRowsOf(rowAt(selected ?? -1))}
        renderRow={(stats) =>
          COLUMNS.map(({ order: name, title, cell }) => (
            <span
              key={name}
              className={`trace-stat clip ${name} ${name === 'errors' ? (stats.errors ? 'tone-error' : 'dim') : ''}`}
              title={name === 'method' ? `List the frames of ${oneLine(stats.method)}` : title}
            >
              {cell(stats)}
            </span>
          ))
        }
      />
    </div>
  );
}
