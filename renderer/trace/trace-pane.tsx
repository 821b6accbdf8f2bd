import { ArrowDownToLine, Ban } from 'lucide-react';
import type { ReactElement } from 'react';
import { engine, useQuery } from '#renderer/app/engine.ts';
import { selection } from '#renderer/app/selection.ts';
import { useTabSummary } from '#renderer/app/tabs.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Empty } from '#renderer/ui/notice.tsx';
import { Pane } from '#renderer/ui/pane.tsx';
import { Split } from '#renderer/ui/split.tsx';
import { Detail } from './detail.tsx';
import { ListCells } from './row-cells.tsx';
import { RowList } from './row-list.tsx';
import { useRowActions } from './use-row-actions.ts';
import { useTraceRows } from './use-trace-rows.ts';
import { groupingOf, viewState } from './view-state.ts';
import './trace.css';

export function TracePane({ tab }: { tab: number }): ReactElement {
  const state = viewState.use(tab);
  const startedAt = useTabSummary(tab)?.startedAt ?? 0;
  const rows = useTraceRows(tab);
  const frame = selection.use(tab, (selected) => selected.frame);
  const asked = frame === undefined ? undefined : { tab, frame, grouping: groupingOf(state) };
  const { data: detail, error } = useQuery('traceDetail', asked, 'state', 'findings');
  const actions = useRowActions(tab, state.several ?? (detail ? [detail.row] : []));
  const list = (
    <RowList tab={tab} label="Frames" rows={rows} renderRow={(row) => <ListCells row={row} startedAt={startedAt} />} />
  );
  const lower = detail ? (
    <Detail tab={tab} detail={detail} actions={actions} />
  ) : (
    <div className="fill">
      <Empty>{error ?? 'Select a row to see its request and response.'}</Empty>
    </div>
  );
  return (
    <Pane
      title="Trace"
      count={rows.total}
      tools={
        <>
          <Button
            variant="quiet"
            aria-pressed={state.allFrames}
            onClick={() => viewState.set(tab, { allFrames: !state.allFrames })}
          >
            All frames
          </Button>
          <Button
            icon={ArrowDownToLine}
            label="Follow new frames"
            aria-pressed={state.follow}
            onClick={() => viewState.set(tab, { follow: !state.follow })}
          />
          <Button icon={Ban} label="Clear" onClick={() => engine.setCleared({ tab, cleared: true })} />
        </>
      }
    >
      <Split
        id="trace"
        orientation="vertical"
        parts={[
          { id: 'frames', share: 52, content: list },
          { id: 'detail', share: 48, content: lower },
        ]}
      />
    </Pane>
  );
}
