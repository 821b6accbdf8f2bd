import type { ReactElement } from 'react';
import { formatClock, formatSize } from '#core/base/display.ts';
import { useTabSummary } from '#renderer/services/tabs.ts';
import { RowSummary } from './row-cells.tsx';
import { type ModeProps, RowList } from './row-list.tsx';

export function FrameList(props: ModeProps): ReactElement {
  const startedAt = useTabSummary(props.tab)?.startedAt ?? 0;
  return (
    <RowList
      {...props}
      label="Frames"
      renderRow={(row) => (
        <>
          <RowSummary row={row} />
          <span className="trace-size dim">{row.kind === 'event' ? '' : formatSize(row.size)}</span>
          <span className="trace-clock dim">{formatClock(startedAt + row.time)}</span>
        </>
      )}
    />
  );
}
