/**
 * Cuts bytes into rows by walking forward, so the first rows can be shown without reading the rest.
 * A cursor stands at the start of a row; a shallow copy of it is a bookmark.
 */
export interface Layout<Cursor extends object, Row> {
  /** What a search looks through. */
  bytes: Uint8Array;
  summary?: string;
  start(): Cursor;
  done(cursor: Cursor): boolean;
  advance(cursor: Cursor): void;
  read(cursor: Cursor): Row;
  /** Where the cursor's row starts in `bytes`. It never decreases. */
  offset(cursor: Cursor): number;
}

export type StyledText = [text: string, style?: string];

export interface LineRow {
  /** A line number or offset; empty on a wrapped row. */
  label: string;
  spans: StyledText[];
  change?: 'added' | 'removed' | 'skipped';
}

export interface TreeRow {
  id: string;
  depth: number;
  /** The parent's row, or -1. */
  parent: number;
  key?: string | number;
  kind: 'container' | 'string' | 'number' | 'literal' | 'line';
  /** As sent, cut short when long. */
  text: string;
  /** Absent when there is nothing to open. */
  open?: boolean;
  /** What opening a string shows. */
  holds?: 'JSON' | 'base64' | 'text';
  uri?: string;
}

export interface TableRow {
  cells: string[];
}
