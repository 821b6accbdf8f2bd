import type { Grouping } from '#core/contract/trace.ts';
import type { RowSource } from './describe-row.ts';

export interface Matcher {
  prepare(from: number, to: number): number;
  test(frame: number): boolean;
  readsFindings: boolean;
}

export const matcherFor = (_source: RowSource, _grouping: Grouping, _filter: string): Matcher => ({
  prepare: (_from, to) => to,
  test: () => true,
  readsFindings: false,
});
