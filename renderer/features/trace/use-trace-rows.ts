import { useCallback, useLayoutEffect, useState } from 'react';
import type { TraceRow } from '#core/analysis/rows/describe-row.ts';
import type { TracePage } from '#electron/contract/trace.ts';
import { engine, useVersion } from '#renderer/services/engine.ts';
import { selection } from '#renderer/services/selection.ts';
import { type PagedRows, usePagedRows } from '#renderer/services/use-paged-rows.ts';
import { toast } from '#renderer/ui/toast.tsx';
import { viewOf, viewState } from './view-state.ts';

const MOST_SELECTED = 500;

export interface TraceRows extends PagedRows<TracePage> {
  /** The position of the selected frame's row. */
  marked: number | undefined;
  /** The same, when the list should keep it in view. */
  selected: number | undefined;
  select(position: number, how?: 'only' | 'range' | 'toggle'): Promise<void>;
}

/** What is selected elsewhere is shown here: a frame that is asked for stays in view, a new request is followed. */
function useOutsideSelection(tab: number, frame: number | undefined, reveals: number): void {
  useLayoutEffect(() => {
    const state = viewState.get(tab);
    const taken = { reveals, chosen: frame, several: undefined };
    if (reveals !== state.reveals) {
      const picture = state.picture === 'methods' ? 'list' : state.picture;
      viewState.set(tab, { ...taken, picture, pinned: frame, follow: false });
    } else if (frame !== state.chosen) viewState.set(tab, { ...taken, pinned: undefined, follow: true });
  }, [tab, frame, reveals]);
}

/** The rows of the tab's view, and the selection among them. */
export function useTraceRows(tab: number): TraceRows {
  const state = viewState.use(tab);
  const frame = selection.use(tab, (selected) => selected.frame);
  useOutsideSelection(
    tab,
    frame,
    selection.use(tab, (selected) => selected.reveals),
  );
  const view = viewOf(tab, state);
  const paged = usePagedRows(
    async (range) => ({ ...(await engine.traceRows({ ...view, range, selected: frame })), frame }),
    `${JSON.stringify(view)} ${state.reveals}`,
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
    let several: TraceRow[] | undefined;
    if (how !== 'only' && selected !== undefined) {
      const before = state.several ?? (await rowsAt(selected, 1));
      if (how === 'toggle') {
        const others = before.filter((each) => each.frame !== row.frame);
        several = others.length < before.length ? others : [...before, row].sort((a, b) => a.frame - b.frame);
      } else {
        // The end of the selection that the cursor is not on stays where it is.
        const fixed = (before[0]?.frame === frame ? before.at(-1) : before[0])?.frame;
        const anchor = (await engine.traceRows({ ...view, range: { from: 0, count: 0 }, selected: fixed })).selected;
        const count = Math.abs(position - (anchor ?? selected)) + 1;
        if (count > MOST_SELECTED)
          return toast(`At most ${MOST_SELECTED} rows can be selected. Use the filter for more.`);
        several = await rowsAt(Math.min(position, anchor ?? selected), count);
      }
    }
    const chosen = (several?.some((each) => each.frame === row.frame) === false && several.at(-1)) || row;
    viewState.set(tab, { chosen: chosen.frame, follow: false, several: several?.[1] && several });
    selection.set(tab, { frame: chosen.frame });
  }

  // The list scrolls to a selection when it gets one. So it gets one anew when a row is asked for twice, and none that
  // would take it away from the tail that it follows.
  const isWithheld =
    paged.stale || (state.follow && paged.total > visible && (selected ?? 0) <= paged.total - visible + 1);
  return { ...paged, onRange, selected: isWithheld ? undefined : selected, marked: selected, select };
}
