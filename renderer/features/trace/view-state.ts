import type { TraceRow } from '#core/analysis/rows/describe-row.ts';
import type { Grouping } from '#core/analysis/rows/folding.ts';
import type { TimeSpan, TraceView } from '#electron/contract/trace.ts';
import { createTabStore } from '#renderer/services/tabs.ts';

export type Picture = 'list' | 'timeline' | 'sequence' | 'methods';

export interface ViewState {
  picture: Picture;
  allFrames: boolean;
  /** What is in the field, and the last of it that could be read. */
  typed: string;
  filter: string;
  span?: TimeSpan;
  pinned?: number;
  follow: boolean;
  /** The selected rows, when there are several. */
  several?: TraceRow[];
  /** The last frame that was selected here, and the last reveal that was acted on. */
  chosen?: number;
  reveals: number;
  raw: boolean;
  heads: boolean;
  enlarged: boolean;
}

export const viewState = createTabStore<ViewState>({
  picture: 'list',
  allFrames: false,
  typed: '',
  filter: '',
  follow: true,
  reveals: 0,
  raw: false,
  heads: false,
  enlarged: false,
});

export function groupingOf({ picture, allFrames }: ViewState): Grouping {
  if (picture === 'sequence') return 'messages';
  return allFrames && picture === 'list' ? 'frames' : 'paired';
}

export const viewOf = (tab: number, state: ViewState): TraceView => ({
  tab,
  grouping: groupingOf(state),
  filter: state.filter,
  span: state.span,
  pinned: state.pinned,
});
