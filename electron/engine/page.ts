import type { RowPage, RowRange } from '#electron/contract/page.ts';

export function pageOf<Row>(total: number, range: RowRange, rowAt: (position: number) => Row): RowPage<Row> {
  const last = Math.max(0, total - range.count);
  const from = range.from === 'tail' ? last : Math.min(range.from, last);
  return {
    from,
    total,
    rows: Array.from({ length: Math.min(range.count, total - from) }, (_, at) => rowAt(from + at)),
  };
}
