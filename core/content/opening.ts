import type { ContentInfo, LayoutSpec } from '#core/contract/content.ts';
import type { ContentSource } from '#core/contract/source.ts';

export const PAGE_ROWS = 100;
/** In characters. A longer line wraps even when wrapping is off. */
export const WIDEST_ROW = 1000;

/** The layout that content is first shown in, when its first view has rows. */
export function openingLayout(as: ContentSource['as'], info: ContentInfo, columns: number): LayoutSpec | undefined {
  if (as === 'raw') return { kind: 'text', columns, form: 'raw' };
  if (info.format === 'json') return { kind: 'tree', columns, open: {} };
  if (info.format === 'text') return { kind: 'text', columns, form: 'plain' };
  return info.format === 'binary' ? { kind: 'hex', columns } : undefined;
}
