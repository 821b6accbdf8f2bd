import {
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  skipSpace,
  stringEnd,
} from './scan.ts';

const SPACE = 0x20;
const NEWLINE = 0x0a;
/** Deeper levels indent no further, which keeps the output linear in the input. */
const MAX_INDENT = 40;

/** Lays out valid JSON with `width` spaces a level, or on one line for 0. Only white space changes. */
export function indentJson(bytes: Uint8Array, width = 2): Uint8Array {
  let out = new Uint8Array(Math.ceil(bytes.length * 1.25) + 64);
  let size = 0;
  let depth = 0;

  const reserve = (more: number): void => {
    if (size + more <= out.length) return;
    const grown = new Uint8Array(Math.max(out.length * 2, size + more));
    grown.set(out.subarray(0, size));
    out = grown;
  };
  const breakLine = (): void => {
    if (width === 0) return;
    out[size++] = NEWLINE;
    for (let spaces = Math.min(depth, MAX_INDENT) * width; spaces > 0; spaces--) out[size++] = SPACE;
  };

  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] as number;
    if (byte <= SPACE) continue;
    reserve(MAX_INDENT * width + 3);
    if (byte === QUOTE) {
      const end = stringEnd(bytes, at);
      reserve(end - at);
      if (end - at > 64) {
        out.set(bytes.subarray(at, end), size);
        size += end - at;
      } else for (let from = at; from < end; from++) out[size++] = bytes[from] as number;
      at = end - 1;
    } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
      out[size++] = byte;
      const next = skipSpace(bytes, at + 1);
      if (bytes[next] === CLOSE_OBJECT || bytes[next] === CLOSE_ARRAY) {
        out[size++] = bytes[next] as number;
        at = next;
      } else {
        depth++;
        breakLine();
      }
    } else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
      depth--;
      breakLine();
      out[size++] = byte;
    } else {
      out[size++] = byte;
      if (byte === COMMA) breakLine();
      else if (byte === COLON && width > 0) out[size++] = SPACE;
    }
  }
  return out.subarray(0, size);
}
