import { toText } from '#core/base/utf8.ts';
import { isJsonType } from './media-type.ts';

/** The kinds of content that decide the view. */
export type Format =
  'json' | 'markdown' | 'csv' | 'html' | 'svg' | 'text' | 'image' | 'audio' | 'video' | 'pdf' | 'binary';

const TEXT_FORMATS: Record<string, Format> = {
  'text/markdown': 'markdown',
  'text/x-markdown': 'markdown',
  'text/csv': 'csv',
  'text/tab-separated-values': 'csv',
  'text/html': 'html',
  'application/xhtml+xml': 'html',
  'image/svg+xml': 'svg',
};

export function textFormatOf(essence: string): Format {
  if (isJsonType(essence)) return 'json';
  return Object.hasOwn(TEXT_FORMATS, essence) ? (TEXT_FORMATS[essence] as Format) : 'text';
}

export function binaryFormatOf(essence: string): Format {
  if (essence === 'application/pdf') return 'pdf';
  const [family] = essence.split('/');
  return (family === 'image' && essence !== 'image/svg+xml') || family === 'audio' || family === 'video'
    ? family
    : 'binary';
}

const OPENINGS: [RegExp, string][] = [
  [/^\s*(\{\s*["}]|\[\s*(["[\]{]|-?\d[\d.eE+-]*\s*[,\]]|true|false|null))/, 'application/json'],
  [/^\s*<(!doctype html|html[\s>])/i, 'text/html'],
  [/^\s*(<[?!][^>]*>\s*)*<svg[\s>]/, 'image/svg+xml'],
  [/^\s*<\?xml\s/, 'application/xml'],
];

/** The type that the start of a text suggests. */
export function typeFromOpening(text: Uint8Array): string | undefined {
  const opening = toText(text.subarray(0, 512));
  return OPENINGS.find(([pattern]) => pattern.test(opening))?.[1];
}

/** The usual extension of each type whose subtype does not name it. */
const EXTENSIONS: [type: string, extension: string][] = [
  ['text/plain', 'txt'],
  ['text/markdown', 'md'],
  ['text/csv', 'csv'],
  ['text/tab-separated-values', 'tsv'],
  ['text/html', 'html'],
  ['application/json', 'json'],
  ['image/svg+xml', 'svg'],
  ['text/javascript', 'js'],
  ['text/x-python', 'py'],
  ['audio/mpeg', 'mp3'],
];

export const typeFromExtension = (extension: string): string | undefined =>
  EXTENSIONS.find(([, known]) => known === extension)?.[0];

/** The last word of a type, which names its syntax: `xml` for `application/atom+xml`, `rust` for `text/x-rust`. */
export const syntaxOf = (essence: string): string => (essence.split(/[/+]/).at(-1) as string).replace(/^x-/, '');

export const extensionFor = (essence: string): string | undefined =>
  EXTENSIONS.find(([type]) => type === essence)?.[1] ?? /^[a-z0-9]{1,4}$/.exec(syntaxOf(essence))?.[0];
