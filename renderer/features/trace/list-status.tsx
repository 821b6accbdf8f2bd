import type { ReactElement, ReactNode } from 'react';
import { counted } from '#core/base/display.ts';
import { engine } from '#renderer/services/engine.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Empty } from '#renderer/ui/notice.tsx';
import { setFilter } from './filter-bar.tsx';
import { formatSpan } from './time-axis.tsx';
import type { TraceRows } from './use-trace-rows.ts';
import { viewState } from './view-state.ts';

interface Props {
  tab: number;
  rows: TraceRows;
}

export const setCleared = (tab: number, cleared: boolean): Promise<void> => {
  viewState.set(tab, { span: undefined, pinned: undefined, selectedRows: undefined, follow: true });
  return engine.setCleared({ tab, cleared });
};

/** Says what hides rows from the list, with a link that undoes each cause. */
export function ListStatus({ tab, rows: { data } }: Props): ReactNode {
  const { span } = viewState.use(tab);
  const remarks = [
    data?.searched !== undefined && { text: `Filtering, ${Math.floor(100 * data.searched)}%` },
    data?.cleared && {
      text: `${counted(data.cleared, 'frame')} cleared.`,
      action: 'Bring back',
      run: () => setCleared(tab, false),
    },
    span && {
      text: `${formatSpan(span)}.`,
      action: 'Show all times',
      run: () => viewState.set(tab, { span: undefined }),
    },
    data?.pinned !== undefined && {
      text: 'The row in italics is otherwise hidden.',
      action: 'Hide it',
      run: () => viewState.set(tab, { pinned: undefined }),
    },
  ].filter((remark) => typeof remark === 'object');
  if (remarks.length === 0) return null;
  return (
    <div className="trace-list-status dim" role="status">
      {remarks.map(({ text, action, run }) => (
        <span key={action ?? ''}>
          {text}{' '}
          {run && (
            <Button variant="link" onClick={run}>
              {action}
            </Button>
          )}
        </span>
      ))}
    </div>
  );
}

export function NoRows({ tab, rows: { data, error } }: Props): ReactElement {
  const { filter, span } = viewState.use(tab);
  if (error) return <Empty title="The trace cannot be listed">{error}</Empty>;
  if (!data || data.searched !== undefined) return <Empty />;
  if (filter.trim()) {
    return (
      <Empty
        title="No frame matches the filter"
        actions={<Button onClick={() => setFilter(tab, '')}>Drop the filter</Button>}
      />
    );
  }
  return (
    <Empty>{span ? 'Nothing began in this time range. Select another.' : 'Frames are listed here as they come.'}</Empty>
  );
}
