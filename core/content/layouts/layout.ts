/**
 * Cuts bytes into rows by walking forward, so the first rows cost nothing of the rest.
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
