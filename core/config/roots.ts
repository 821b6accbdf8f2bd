import { basename, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { sameJson } from '#core/base/json/value.ts';
import { expandTilde } from '#core/base/user-file.ts';
import type { Root } from './setting.ts';

/** From a path, or from a file: URI, the only kind that a root may have. */
export function rootOf(text: string): Root {
  if (/^file:/i.test(text) && URL.canParse(text)) return { uri: new URL(text).href };
  if (/^[a-z][\w+.-]+:\/\//i.test(text)) throw new Error(`"${text}" is neither a path nor a file: URI.`);
  const path = resolve(expandTilde(text));
  return { uri: pathToFileURL(path).href, name: basename(path) || undefined };
}

/** The path that gives the same URI and name, if there is one. */
export function pathOf(root: Root): string | undefined {
  const path = /^file:\/\/\/(?!.*%2f)/i.test(root.uri) ? fileURLToPath(root.uri) : undefined;
  return path !== undefined && sameJson(root, rootOf(path)) ? path : undefined;
}

/** As it is sent. In the settings, a root may be a path. */
export const asSent = (root: Root): Root =>
  /^[a-z][\w+.-]+:/i.test(root.uri) ? root : { ...rootOf(root.uri), ...(root.name && { name: root.name }) };
