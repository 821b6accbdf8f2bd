import type { Work } from '#core/base/slices.ts';

export const MAX_HITS = 100_000;
const BYTES_PER_STEP = 1 << 20;
const HEX_BYTES = /^([0-9a-f]{2} ?)+$/i;

const escaped = (bytes: Buffer): string => bytes.toString('hex').replace(/../g, '\\x$&');

/** Matches the query's UTF-8, in either case, in bytes read as Latin-1. With no quantifier, it cannot backtrack far. */
function patternFor(query: string, alsoHex: boolean): RegExp {
  const text = [...query]
    .map((letter) => new Set([letter, letter.toLowerCase(), letter.toUpperCase()]))
    .map((cases) => `(?:${[...cases].map((letter) => escaped(Buffer.from(letter))).join('|')})`)
    .join('');
  const hex = alsoHex && HEX_BYTES.test(query) ? `|${escaped(Buffer.from(query.replaceAll(' ', ''), 'hex'))}` : '';
  return new RegExp(text + hex, 'g');
}

/** Where the query occurs, up to MAX_HITS times. With `alsoHex`, "89 50" finds those two bytes too. */
export function* findAll(bytes: Uint8Array, query: string, alsoHex: boolean): Work<number[]> {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const pattern = patternFor(query, alsoHex);
  const hits: number[] = [];
  for (let start = 0; start < buffer.length; ) {
    let next = start + BYTES_PER_STEP;
    for (const match of buffer.toString('latin1', start, next + query.length * 8).matchAll(pattern)) {
      if (match.index >= BYTES_PER_STEP) break;
      if (hits.push(start + match.index) === MAX_HITS) return hits;
      next = Math.max(next, start + match.index + match[0].length);
    }
    start = next;
    yield;
  }
  return hits;
}
