import { oneLine, visible } from '#core/base/display.ts';
import { toText } from '#core/base/utf8.ts';
import type { Layout, LineRow } from './layout.ts';

export const NEWLINE = 0x0a;
const SPACE = 0x20;
/** A row ends at a space if there is one this close to the edge. */
const WORD = 20;

/** The most columns that a character takes, by its first byte. An escaped control takes four. */
const WIDTHS = Uint8Array.from({ length: 256 }, (_, byte) => {
  if (byte < 0x80) return byte < SPACE || byte === 0x7f ? 4 : 1;
  if (byte < 0xc0) return 0;
  return byte < 0xe3 ? 1 : 2;
});

/** The position after the row that starts at `start`, its line break included. */
export function rowEnd(bytes: Uint8Array, start: number, columns: number): number {
  const stop = Math.min(bytes.length, start + columns * 4 + 4);
  let width = 0;
  for (let at = start; at < stop; at++) {
    const byte = bytes[at] as number;
    if (byte === NEWLINE) return at + 1;
    width += WIDTHS[byte] as number;
    if (width <= columns) continue;
    if (byte === 0x0d && bytes[at + 1] === NEWLINE) return at + 2;
    for (let back = at; back > at - WORD && back > start + columns / 2; back--) {
      if (bytes[back - 1] === SPACE) return back;
    }
    return at;
  }
  return stop;
}

/** Decodes UTF-8, with each invalid byte as `\xNN`. */
function decodeExactly(bytes: Uint8Array): string {
  const text = toText(bytes);
  if (!text.includes('\ufffd')) return text;
  let spelled = '';
  for (let at = 0; at < bytes.length; ) {
    const byte = bytes[at] as number;
    const length = byte < 0xc0 ? 1 : byte < 0xe0 ? 2 : byte < 0xf0 ? 3 : 4;
    const character = toText(bytes.subarray(at, at + length));
    const sent = byte === 0xef && bytes[at + 1] === 0xbf && bytes[at + 2] === 0xbd;
    const broken = character.includes('\ufffd') && !sent;
    spelled += broken ? `\\x${byte.toString(16)}` : character;
    at += broken ? 1 : length;
  }
  return spelled;
}

/** The row as shown, without its line feed. `raw` escapes tabs and carriage returns too. */
export function rowText(row: Uint8Array, raw: boolean): string {
  const text = decodeExactly(row);
  return raw ? oneLine(text.replace(/\n$/, ''), Infinity) : visible(text).replace(/\r?\n$/, '');
}

export interface TextCursor {
  at: number;
  /** Counted from 0. */
  line: number;
}

export const startsLine = (bytes: Uint8Array, at: number): boolean => at === 0 || bytes[at - 1] === NEWLINE;

export function textLayout(bytes: Uint8Array, columns: number, raw: boolean): Layout<TextCursor, LineRow> {
  return {
    bytes,
    start: () => ({ at: 0, line: 0 }),
    done: ({ at }) => at >= bytes.length,
    offset: ({ at }) => at,
    advance(cursor) {
      cursor.at = rowEnd(bytes, cursor.at, columns);
      if (bytes[cursor.at - 1] === NEWLINE) cursor.line++;
    },
    read: ({ at, line }) => ({
      label: startsLine(bytes, at) ? String(line + 1) : '',
      spans: [[rowText(bytes.subarray(at, rowEnd(bytes, at, columns)), raw)]],
    }),
  };
}
