import { objectAt, stringAt } from '#core/base/json/value.ts';
import { toBytes } from '#core/base/utf8.ts';
import { dialectOf, fromBase64, fromStandardBase64 } from './base64.ts';
import { isTextType, looksLikeText, parseMediaType } from './media-type.ts';

/** At most one of `text` and `bytes` is set; neither when the item has no body. */
export interface DecodedItem {
  uri?: string;
  mimeType?: string;
  /** The member that held the body. */
  field?: 'text' | 'blob' | 'data';
  text?: string;
  bytes?: Uint8Array;
  problem?: { kind: 'no-body' | 'text-and-blob' | 'not-base64'; message: string };
}

type Body = Pick<DecodedItem, 'text' | 'bytes' | 'problem'>;

function decodeBinary(field: 'blob' | 'data', encoded: string, mimeType: string | undefined): Body {
  const standard = fromStandardBase64(encoded);
  if (standard) return { bytes: standard };
  const dialect = dialectOf(encoded);
  if (dialect) {
    const bytes = fromBase64(encoded);
    const { essence } = parseMediaType(mimeType);
    // A word such as "not_found" is also valid URL-safe base64, but decodes to noise.
    if (encoded.startsWith('data:') || (essence !== '' && !isTextType(essence)) || looksLikeText(bytes)) {
      const message = `"${field}" is not standard base64: it ${dialect}. Sonde decoded it, but clients may not.`;
      return { bytes, problem: { kind: 'not-base64', message } };
    }
  }
  const advice = field === 'blob' ? 'Send text in "text", or encode it.' : 'Encode the bytes as base64.';
  const message = `"${field}" is not base64, so it is shown as the plain text that it holds. ${advice}`;
  return { text: encoded, problem: { kind: 'not-base64', message } };
}

/** Decodes a resource contents item or a content block (text, image, audio, embedded resource). */
export function decodeItem(item: unknown): DecodedItem {
  const holder = objectAt(item, 'resource') ?? item;
  const mimeType = stringAt(holder, 'mimeType');
  const label = { uri: stringAt(holder, 'uri'), mimeType };
  const text = stringAt(holder, 'text');
  const type = stringAt(holder, 'type');
  const field = type === 'image' || type === 'audio' ? 'data' : 'blob';
  const encoded = stringAt(holder, field);

  if (text !== undefined && field === 'blob') {
    if (encoded === undefined) return { ...label, field: 'text', text };
    const message = 'The item has both "text" and "blob", and clients differ on which they use. This is its "text".';
    return { ...label, field: 'text', text, problem: { kind: 'text-and-blob', message } };
  }
  if (encoded !== undefined) return { ...label, field, ...decodeBinary(field, encoded, mimeType) };
  const wanted = field === 'data' ? '"data"' : type === 'text' ? '"text"' : '"text" or "blob"';
  return { ...label, problem: { kind: 'no-body', message: `The item has no body: it needs a string in ${wanted}.` } };
}

/** The exact bytes of an item's body, with text as UTF-8. */
export const bytesOf = (item: DecodedItem): Uint8Array => item.bytes ?? toBytes(item.text ?? '');
