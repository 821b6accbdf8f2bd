import { basename, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expandTilde } from '#core/base/user-file.ts';
import type { Root } from './setting.ts';

/** From a path, or from a file: URI, the only kind that a root may have. */
export function rootOf(text: string): Root {
  if (/^file:/i.test(text) && URL.canParse(text)) return { uri: new URL(text).href };
  if (/^[a-z][\w+.-]+:\/\//i.test(text)) throw new Error(`"${text}" is neither a path nor a file: URI.`);
  const path = resolve(expandTilde(text));
  return { uri: pathToFileURL(path).href, name: basename(path) || undefined };
}
