import { useCallback, useLayoutEffect, useState } from 'react';
import type { TraceRow } from '#core/analysis/rows/describe-row.ts';
import type { TracePage } from '#electron/contract/trace.ts';
import { engine, useVersion } from '#renderer/services/engine.ts';
import { selection } from '#renderer/services/selection.ts';
import { type PagedRows, usePagedRows } from '#renderer/services/use-paged-rows.ts';
import { toast } from '#renderer/ui/toast.ts';
import { viewOf, viewState } from './view-state.ts';

const MAX_SELECTED = 500;

export interface TraceRows extends PagedRows<TracePage> {
  /** The position of the selected frame's row. */
  marked: number | undefined;
  /** Equal to `marked` when the list should scroll to that row. */
  selected: number | undefined;
  select(position: number, how?: 'only' | 'range' | 'toggle'): Promise<void>;
}

/** Follows selections made in other panes: pins a frame shown as evidence, and follows the tail for a new request. */
function useOutsideSelection(tab: number, frame: number | undefined, revealCount: number): void {
  useLayoutEffect(() => {
    const state = viewState.get(tab);
    const taken = { revealCount, chosen: frame, selectedRows: undefined };
    if (revealCount !== state.revealCount) {
      const mode = state.mode === 'methods' ? 'list' : state.mode;
      viewState.set(tab, { ...taken, mode, pinned: frame, follow: false });
    } else if (frame !== state.chosen) viewState.set(tab, { ...taken, pinned: undefined, follow: true });
  }, [tab, frame, revealCount]);
}

export function useTraceRows(tab: number): TraceRows {
  const state = viewState.use(tab);
  const frame = selection.use(tab, (selected) => selected.frame);
  const revealCount = selection.use(tab, (selected) => selected.revealCount);
  useOutsideSelection(tab, frame, revealCount);
  const view = viewOf(tab, state);
  const paged = usePagedRows(
    async (range) => ({ ...(await engine.traceRows({ ...view, range, selected: frame })), frame }),
    `${JSON.stringify(view)} ${state.revealCount}`,
    `${useVersion(tab, 'frames', 'findings')} ${frame}`,
    state.follow,
  );
  const [visible, setVisible] = useState(0);
  const tellRange = paged.onRange;
  const onRange = useCallback(
    (from: number, count: number): void => {
      setVisible(count);
      tellRange(from, count);
    },
    [tellRange],
  );
  const page = paged.data;
  const near = page?.rows.findIndex((row) => row.frame === frame) ?? -1;
  let selected = page?.frame === frame ? page?.selected : undefined;
  if (page && near >= 0) selected = page.from + near;

  const rowsAt = async (from: number, count: number): Promise<TraceRow[]> =>
    (await engine.traceRows({ ...view, range: { from, count } })).rows;

  async function select(position: number, how = 'only'): Promise<void> {
    const row = paged.rowAt(position) ?? (await rowsAt(position, 1))[0];
    if (!row) return;
    let selectedRows: TraceRow[] | undefined;
    if (how !== 'only' && selected !== undefined) {
      const before = state.selectedRows ?? (await rowsAt(selected, 1));
      if (how === 'toggle') {
        const others = before.filter((each) => each.frame !== row.frame);
        selectedRows = others.length < before.length ? others : [...before, row].sort((a, b) => a.frame - b.frame);
      } else {
        // A range keeps the end that the cursor is not on as its anchor.
        const fixed = (before[0]?.frame === frame ? before.at(-1) : before[0])?.frame;
        const anchor = (await engine.traceRows({ ...view, range: { from: 0, count: 0 }, selected: fixed })).selected;
        const count = Math.abs(position - (anchor ?? selected)) + 1;
        if (count > MAX_SELECTED)
          return toast(`At most ${MAX_SELECTED} rows can be selected. Use the filter for more.`);
        selectedRows = await rowsAt(Math.min(position, anchor ?? selected), count);
      }
    }
    const chosen = (selectedRows?.some((each) => each.frame === row.frame) === false && selectedRows.at(-1)) || row;
    viewState.set(tab, { chosen: chosen.frame, follow: false, selectedRows: selectedRows?.[1] && selectedRows });
    selection.set(tab, { frame: chosen.frame });
  }

  // The list scrolls whenever `selected` changes. It is unset while rows load, so that showing the same frame twice
  // scrolls again, and whenever scrolling to it would leave the tail that is being followed.
  const isWithheld =
    paged.stale || (state.follow && paged.total > visible && (selected ?? 0) <= paged.total - visible + 1);
  return { ...paged, onRange, selected: isWithheld ? undefined : selected, marked: selected, select };
}
