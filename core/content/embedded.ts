import { toBytes, toText } from '#core/base/utf8.ts';
import { fromStandardBase64, isBase64 } from './base64.ts';
import { typeFromOpening } from './format.ts';
import type { TreeRow } from './layouts/layout.ts';
import { looksLikeText } from './media-type.ts';

// Detects content embedded in a JSON string. `literal` is the string as sent, with its quotes.

/** Only this many bytes of a string are examined until it is opened. */
const SAMPLE = 4096;

/** Why the bytes are not one JSON value, or undefined when they are. */
export function jsonFault(bytes: Uint8Array): string | undefined {
  try {
    JSON.parse(toText(bytes));
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

export function stringValue(literal: Uint8Array): string {
  const source = toText(literal);
  try {
    return JSON.parse(source) as string;
  } catch {
    // Large content is shown before it has been validated.
    return source;
  }
}

const holdsJson = (bytes: Uint8Array): boolean =>
  typeFromOpening(bytes) === 'application/json' && jsonFault(bytes) === undefined;

/** Many words and hashes are valid base64 too, so outside "blob" it takes padding or a mix of character classes. */
const seemsBase64 = (text: string, key: unknown): boolean =>
  text !== '' &&
  isBase64(text) &&
  (key === 'blob' ||
    (text.length >= 8 && text.endsWith('=')) ||
    (text.length >= 16 && /[a-z]/.test(text) && /[A-Z]/.test(text) && /\d/.test(text)));

/** `room` is the number of columns that the string has on its own row. */
export function guessHolds(literal: Uint8Array, key: unknown, room: number): TreeRow['holds'] {
  if (literal.length > SAMPLE + 2) {
    const opening = toText(literal.subarray(1, SAMPLE + 1));
    if (typeFromOpening(toBytes(opening.replace(/\\[nrt]|\\(?=")/g, ' '))) === 'application/json') return 'JSON';
    return seemsBase64(opening, key) ? 'base64' : 'text';
  }
  const text = stringValue(literal);
  if (text.length > 2 && holdsJson(toBytes(text))) return 'JSON';
  if (seemsBase64(text, key)) return 'base64';
  return literal.length > room || text.trimEnd().includes('\n') ? 'text' : undefined;
}

export interface Embedded {
  as: 'json' | 'text' | 'hex';
  bytes: Uint8Array;
}

export function openString(literal: Uint8Array, holds: TreeRow['holds']): Embedded {
  const text = stringValue(literal);
  const decoded = holds === 'base64' ? fromStandardBase64(text) : undefined;
  const bytes = decoded ?? toBytes(text);
  if (decoded && !looksLikeText(bytes)) return { as: 'hex', bytes };
  return { as: holds !== 'text' && holdsJson(bytes) ? 'json' : 'text', bytes };
}
