import { useEffect, useRef } from 'react';
import { create } from 'zustand';
import type { TraceRow } from '#core/analysis/rows/describe-row.ts';

/** Something to do with the rows that are selected in the trace. They come in the order of the trace. */
export interface FrameAction {
  id: string;
  label: string;
  /** Its key in the palette, such as `Mod+E`. */
  keys?: string;
  appliesTo(rows: TraceRow[], tab: number): boolean;
  run(rows: TraceRow[], tab: number): unknown;
}

export const useFrameActionList = create<{ actions: FrameAction[] }>(() => ({ actions: [] }));

/** Offers actions in the detail view, the context menu and the palette, for as long as the component is mounted. */
export function useFrameActions(actions: FrameAction[]): void {
  const latest = useRef(actions);
  latest.current = actions;
  const signature = actions.map(({ id, label }) => `${id} ${label}`).join();
  // biome-ignore lint/correctness/useExhaustiveDependencies: each runs through `latest`, so only how they look matters
  useEffect(() => {
    const own = latest.current.map(
      (action, position): FrameAction => ({
        ...action,
        appliesTo: (rows, tab) => latest.current[position]?.appliesTo(rows, tab) ?? false,
        run: (rows, tab) => latest.current[position]?.run(rows, tab),
      }),
    );
    useFrameActionList.setState((state) => ({ actions: [...state.actions, ...own] }));
    return () =>
      useFrameActionList.setState((state) => ({ actions: state.actions.filter((action) => !own.includes(action)) }));
  }, [signature]);
}
