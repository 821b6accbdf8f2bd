import type { Layout, LineRow } from './layout.ts';

/** Bytes per row. Each takes four columns. */
export const hexWidth = (columns: number): number => [32, 16, 8].find((width) => width * 4 <= columns) ?? 4;

export function hexParts(bytes: Uint8Array, at: number, width: number): [digits: string, characters: string] {
  const row = [...bytes.subarray(at, at + width)];
  const digits = row.map((byte) => byte.toString(16).padStart(2, '0')).join(' ');
  const characters = row.map((byte) => (byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : '.')).join('');
  return [digits.padEnd(width * 3 + 1), characters];
}

export const hexOffset = (at: number, size: number): string =>
  at.toString(16).padStart(Math.max(4, size.toString(16).length), '0');

export function hexLayout(bytes: Uint8Array, columns: number): Layout<{ at: number }, LineRow> {
  const width = hexWidth(columns);
  return {
    bytes,
    start: () => ({ at: 0 }),
    done: ({ at }) => at >= bytes.length,
    offset: ({ at }) => at,
    advance(cursor) {
      cursor.at += width;
    },
    read({ at }) {
      const [digits, characters] = hexParts(bytes, at, width);
      return { label: hexOffset(at, bytes.length), spans: [[digits], [characters, 'muted']] };
    },
  };
}
