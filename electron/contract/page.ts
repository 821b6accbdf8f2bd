import { z } from 'zod';

/** Which rows of a long list to send. `from` is `tail` for the last ones, however many there are by then. */
export const rowRange = z.object({
  from: z.union([z.number().int().nonnegative(), z.literal('tail')]),
  count: z.number().int().min(0).max(500),
});

export type RowRange = z.infer<typeof rowRange>;

export interface RowPage<Row> {
  from: number;
  total: number;
  rows: Row[];
}
