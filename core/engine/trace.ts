import type { Handlers } from '#core/contract/call.ts';
import type { traceCalls } from '#core/contract/trace.ts';
import { describeRow } from '#core/trace/describe-row.ts';
import type { Engine } from './engine.ts';
import { pageOf } from './page.ts';
import { detailOf, textOf } from './trace/detail.ts';
import { Listing, rowSetOf, sourceOf } from './trace/listing.ts';

/** How long a call filters before it answers with what it has, so that the next keystroke never waits longer. */
const PATIENCE_MS = 40;

export const traceHandlers = (engine: Engine): Handlers<typeof traceCalls> => ({
  async traceRows({ range, selected, ...view }) {
    const tab = engine.tab(view.tab);
    const set = rowSetOf(tab, view.grouping, view.filter);
    const complete = await set.catchUp(PATIENCE_MS);
    // The window then asks again, unless it has moved on to another filter.
    if (!complete) tab.touch('frames');
    const listing = new Listing(tab, set, view);
    return {
      ...pageOf(listing.length, range, (at) => describeRow(sourceOf(tab), listing.frameAt(at), view.grouping)),
      frames: tab.trace.length,
      cleared: tab.clearedBefore,
      searched: complete ? undefined : set.scanned / tab.trace.length,
      selected: selected === undefined ? undefined : listing.positionOf(selected),
      pinned: listing.pinned,
    };
  },
  traceDetail: ({ tab, frame, grouping }) => detailOf(sourceOf(engine.tab(tab)), frame, grouping),
  traceText: ({ tab, frame, reveal }) => textOf(engine.tab(tab).trace, frame, reveal),
});
