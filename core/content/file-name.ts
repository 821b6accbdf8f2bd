import { extensionFor } from './format.ts';
import { parseMediaType } from './media-type.ts';

const WINDOWS_DEVICE = /^(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])\s*(\.|$)/i;
/** A name may take 255 bytes, and a character up to four. */
const LONGEST_NAME = 60;

function lastSegment(uri = ''): string {
  const path = uri.split(/[?#]/, 1)[0] as string;
  const segment = path.split(/[/\\]/).findLast((part) => part !== '') ?? '';
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

export const extensionOf = (uri?: string): string =>
  /\.(\w{1,10})$/.exec(lastSegment(uri).slice(-12))?.[1]?.toLowerCase() ?? '';

/** One plain file name, valid on every system. The server chose the URI, so nothing in it may act as a path. */
export function suggestFileName(uri: string | undefined, mimeType: string | undefined): string {
  const cleaned = [...lastSegment(uri).slice(-2 * LONGEST_NAME)]
    .slice(-LONGEST_NAME)
    .join('')
    .replace(/[^\p{L}\p{N}\p{M} ._()+,=@-]+/gu, '_')
    .replace(/^[ ._-]+|[ .]+$/g, '');
  const name = WINDOWS_DEVICE.test(cleaned) ? `_${cleaned}` : cleaned || 'content';
  const extension = extensionOf(name) ? undefined : extensionFor(parseMediaType(mimeType).essence);
  return extension ? `${name}.${extension}` : name;
}
