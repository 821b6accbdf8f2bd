// For the engine and the command line: the window has no Buffer.
// Each check is one forward search. A pattern that repeats a group of four overflows the stack on a large blob.

const OUTSIDE_ALPHABET = /[^A-Za-z0-9+/]/;
const OUTSIDE_DIALECTS = /[^A-Za-z0-9+/_\r\n-]/;
const DATA_PREFIX = /^data:[^,]{0,200};base64,/;

const withoutPadding = (text: string): string =>
  text.slice(0, text.length - (text.endsWith('==') ? 2 : text.endsWith('=') ? 1 : 0));

/** The bytes, if `text` is standard base64: the alphabet of RFC 4648 section 4, padded, and nothing else. */
export function fromStandardBase64(text: string): Uint8Array | undefined {
  if (text.length % 4 !== 0) return undefined;
  const bytes = Buffer.from(text, 'base64');
  // The native round trip is several times faster than the search, but refuses spare bits that are not zero.
  return bytes.toString('base64') === text || !OUTSIDE_ALPHABET.test(withoutPadding(text)) ? bytes : undefined;
}

export const isBase64 = (text: string): boolean => fromStandardBase64(text) !== undefined;

/** Lenient: accepts the dialects that `dialectOf` names. */
export const fromBase64 = (text: string): Uint8Array => Buffer.from(text.replace(DATA_PREFIX, ''), 'base64');

/** How text that is not standard base64 departs from it, when a lenient decoder could still read it. */
export function dialectOf(text: string): string | undefined {
  const body = withoutPadding(text.replace(DATA_PREFIX, '').trimEnd());
  if (body === '' || OUTSIDE_DIALECTS.test(body)) return undefined;
  if (DATA_PREFIX.test(text)) return 'starts with a data: prefix';
  if (/[-_]/.test(body)) return 'uses the URL-safe alphabet';
  if (/[\r\n]/.test(text)) return 'has line breaks';
  return body.length % 4 === 1 ? undefined : 'is not padded to a multiple of four characters';
}
