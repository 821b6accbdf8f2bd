import { useEffect, useRef } from 'react';
import { create } from 'zustand';
import type { TraceRow } from '#core/analysis/rows/describe-row.ts';

/** An action on the selected trace rows, which it gets in trace order. */
export interface FrameAction {
  id: string;
  label: string;
  /** Its shortcut, such as `Mod+E`. */
  keys?: string;
  appliesTo(rows: TraceRow[]): boolean;
  run(rows: TraceRow[], tab: number): unknown;
}

/** An action that is offered when one row is selected, and `applies` holds for it. */
export const onOneRow = (
  action: Pick<FrameAction, 'id' | 'label' | 'keys'>,
  applies: (row: TraceRow) => boolean,
  run: (row: TraceRow, tab: number) => unknown,
): FrameAction => ({
  ...action,
  appliesTo: ([row, other]) => row !== undefined && !other && applies(row),
  run: ([row], tab) => row && run(row, tab),
});

export const useFrameActionList = create<{ actions: FrameAction[] }>(() => ({ actions: [] }));

/** Offers actions in the detail view, the context menu and the palette, for as long as the component is mounted. */
export function useFrameActions(actions: FrameAction[]): void {
  const latest = useRef(actions);
  latest.current = actions;
  const signature = actions.map(({ id, label }) => `${id} ${label}`).join();
  // biome-ignore lint/correctness/useExhaustiveDependencies: callbacks are read from `latest` when they run
  useEffect(() => {
    const own = latest.current.map(
      (action, position): FrameAction => ({
        ...action,
        appliesTo: (rows) => latest.current[position]?.appliesTo(rows) ?? false,
        run: (rows, tab) => latest.current[position]?.run(rows, tab),
      }),
    );
    useFrameActionList.setState((state) => ({ actions: [...state.actions, ...own] }));
    return () =>
      useFrameActionList.setState((state) => ({ actions: state.actions.filter((action) => !own.includes(action)) }));
  }, [signature]);
}
