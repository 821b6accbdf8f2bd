import type { CSSProperties, ReactElement, ReactNode } from 'react';
import type { TraceRow } from '#core/contract/trace.ts';
import { openContents } from '#renderer/app/selection.ts';
import { attempt } from '#renderer/ui/toast.tsx';
import { VirtualList } from '#renderer/ui/virtual-list.tsx';
import type { TraceRows } from './use-trace-rows.ts';
import { viewState } from './view-state.ts';

export interface RowListProps {
  tab: number;
  label: string;
  rows: TraceRows;
  renderRow(row: TraceRow): ReactNode;
}

/** The rows of the trace in any of its pictures, with their selection. */
export function RowList({ tab, label, rows, renderRow }: RowListProps): ReactElement {
  const { follow, several } = viewState.use(tab);
  const isAmongSeveral = (row: TraceRow | undefined): boolean =>
    several?.some(({ frame }) => frame === row?.frame) ?? false;
  const open = (row: TraceRow | undefined): void => void (row && row.request >= 0 && openContents(tab, row.frame));
  return (
    <div
      className="fill trace-rows mono"
      style={{ '--digits': String(rows.data?.frames ?? 0).length } as CSSProperties}
    >
      <VirtualList
        label={label}
        count={rows.total}
        onRange={rows.onRange}
        selected={rows.selected}
        follow={follow}
        onFollow={(wanted) => wanted !== follow && viewState.set(tab, { follow: wanted })}
        onSelect={(position, by, { shiftKey, ctrlKey, metaKey }) => {
          const toggles = by === 'pointer' && (ctrlKey || metaKey);
          void attempt(() => rows.select(position, shiftKey ? 'range' : toggles ? 'toggle' : 'only'));
        }}
        onKeyDown={({ key }) => key === 'Enter' && open(rows.rowAt(rows.selected ?? -1))}
        rowProps={(position) => {
          const row = rows.rowAt(position);
          const picked = isAmongSeveral(row);
          return {
            className: `${picked ? 'selected' : ''} ${position === rows.data?.pinned ? 'pinned' : ''}`,
            ...(picked && { 'aria-selected': true }),
            onDoubleClick: () => open(row),
          };
        }}
        renderRow={(position) => {
          const row = rows.rowAt(position);
          return row && renderRow(row);
        }}
      />
    </div>
  );
}
