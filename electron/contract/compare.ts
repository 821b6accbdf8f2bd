import { z } from 'zod';
import type { CompareRow } from '#core/analysis/compare/report.ts';
import { call, tab } from './call.ts';
import { type Page, rowRange } from './page.ts';

/** A trace file, or a tab's latest connection; with `earlier`, its connection before that. */
const side = z.union([z.object({ path: z.string() }), z.object({ tab, earlier: z.boolean().optional() })]);
export type CompareSide = z.infer<typeof side>;

/** Indented JSON, cut to what a pane can show. */
export interface CompareDetail {
  before?: string;
  after?: string;
}

export const compareCalls = {
  /** The tab keeps its last comparison, for the calls below. */
  compare: call({ tab, before: side, after: side }).returns<{ summary: string }>(),
  compareRows: call({ tab, range: rowRange }).returns<Page<CompareRow>>(),
  compareDetail: call({ tab, row: z.number().int().nonnegative() }).returns<CompareDetail>(),
  /** As `sonde diff` prints it. */
  compareText: call({ tab }).returns<string>(),
  hasEarlierConnection: call({ tab }).returns<boolean>(),
};
