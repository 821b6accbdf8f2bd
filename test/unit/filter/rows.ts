import { parseFilter } from '#core/analysis/filter/parse.ts';
import type { RowSource } from '#core/analysis/rows/describe-row.ts';
import type { Grouping } from '#core/analysis/rows/folding.ts';
import { RowMatcher } from '#core/analysis/rows/matcher.ts';
import { RowSet } from '#core/analysis/rows/row-set.ts';
import type { Trace } from '#core/trace/trace.ts';

export const sourceOf = (trace: Trace): RowSource => ({ trace });

export const rowSet = (source: RowSource, filter: string, grouping: Grouping = 'frames') =>
  new RowSet(source, new RowMatcher(source, grouping, parseFilter(filter)));

export async function framesOf(set: RowSet) {
  await set.catchUp();
  return set.rows.slice(0, set.rows.length);
}

export const matching = (trace: Trace, filter: string, grouping?: Grouping) =>
  framesOf(rowSet(sourceOf(trace), filter, grouping));
