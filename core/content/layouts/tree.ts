import type { TreeRow } from '#core/contract/content.ts';
import {
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COMMA,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  skipSpace,
  stringEnd,
  valueEnd,
} from '#core/json/scan.ts';
import type { JsonPath } from '#core/json/value.ts';
import { oneLine } from '#core/text/display.ts';
import { toText } from '#core/text/utf8.ts';
import { type Embedded, guessHolds, openString, stringValue } from '../embedded.ts';
import { hexOffset, hexParts, hexWidth } from './hex.ts';
import type { Layout } from './layout.ts';
import { rowEnd, rowText } from './text.ts';

// The tree is a walk over the JSON's own bytes, so digits, key order and repeated keys stay as sent, and no
// node exists until its row is read. A node's id is its offset, after the ids of the strings that it is held in.
// The walk always moves forward, also through text that turns out not to be JSON.

/** Deeper nodes start closed. */
const OPEN_DEPTH = 10;
/** In a document larger than this, an array's small elements start closed, so that it reads as a list of records. */
const SMALL_DOCUMENT = 8000;
const SMALL_ELEMENT = 2000;
const PREVIEW = 300;
/** A search opens no more levels than this. */
const DEEPEST_REVEAL = 200;
const URI = /^"[a-z][a-z0-9+.-]*:\/\/[^\s]*"$/i;

/** The bytes being walked: the whole content, or what a string in it holds. */
interface Document {
  bytes: Uint8Array;
  idPrefix: string;
  /** For a string's contents, where the outermost such string ends. */
  anchor?: number;
}

/** An open node, whose children the cursor is among. Never changed once made. */
interface Scope {
  kind: 'object' | 'array' | 'single' | 'text' | 'hex';
  document: Document;
  depth: number;
  row: number;
  /** The cursor at the node itself. */
  outer?: TreeCursor;
  /** Where to go on in the outer document, after a string's contents. */
  resume?: number;
}

export interface TreeCursor {
  scope: Scope | undefined;
  at: number;
  index: number;
  row: number;
}

export interface TreeLayout extends Layout<TreeCursor, TreeRow> {
  path(cursor: TreeCursor): JsonPath;
  /** A string's text, or any other value as sent. */
  value(cursor: TreeCursor): string;
}

const opens = (byte: number | undefined): boolean => byte === OPEN_OBJECT || byte === OPEN_ARRAY;
const closes = (byte: number | undefined): boolean => byte === CLOSE_OBJECT || byte === CLOSE_ARRAY;
const isLeafScope = (scope: Scope): boolean => scope.kind === 'text' || scope.kind === 'hex';
const hasChildren = (bytes: Uint8Array, start: number): boolean =>
  opens(bytes[start]) && !closes(bytes[skipSpace(bytes, start + 1)]);
const containerKind = (byte: number | undefined): Scope['kind'] => (byte === OPEN_OBJECT ? 'object' : 'array');

function valueStart({ kind, document: { bytes } }: Scope, at: number): number {
  return kind === 'object' ? skipSpace(bytes, skipSpace(bytes, stringEnd(bytes, at)) + 1) : at;
}

function keyAt({ scope, at, index }: TreeCursor): string | number | undefined {
  if (scope?.kind !== 'object') return scope?.kind === 'array' ? index : undefined;
  const { bytes } = scope.document;
  return stringValue(bytes.subarray(at, stringEnd(bytes, at)));
}

/** Moves over separators and out of finished nodes, to the start of the next row. */
function settle(cursor: TreeCursor): void {
  for (let scope = cursor.scope; scope; scope = cursor.scope) {
    const { bytes } = scope.document;
    if (!isLeafScope(scope)) {
      cursor.at = skipSpace(bytes, cursor.at);
      if (bytes[cursor.at] === COMMA) cursor.at = skipSpace(bytes, cursor.at + 1);
    }
    if (cursor.at < bytes.length && (isLeafScope(scope) || !closes(bytes[cursor.at]))) return;
    cursor.at = scope.resume ?? cursor.at + 1;
    cursor.index = (scope.outer?.index ?? 0) + 1;
    cursor.scope = scope.outer?.scope;
  }
}

/** Where the walk of a document begins. Its outermost object or array has no row of its own. */
function entrance({ as, bytes }: Embedded): { kind: Scope['kind']; at: number } {
  if (as !== 'json') return { kind: as, at: 0 };
  const at = skipSpace(bytes, 0);
  return hasChildren(bytes, at) ? { kind: containerKind(bytes[at]), at: at + 1 } : { kind: 'single', at };
}

/** The first bytes of the value at `start`, and whether that is all of it. */
function head(bytes: Uint8Array, start: number, limit: number): { source: Uint8Array; whole: boolean } {
  const window = bytes.subarray(start, start + limit + 1);
  const end = valueEnd(window, 0);
  return { source: window.subarray(0, Math.min(end, limit)), whole: end <= limit };
}

function preview(bytes: Uint8Array, start: number): string {
  const { source, whole } = head(bytes, start, PREVIEW);
  const spaced = toText(source).replace(/"(?:[^"\\]|\\.)*"?|\s+|[,:]/g, (token) =>
    token[0] === '"' ? token : token === ',' || token === ':' ? `${token} ` : '',
  );
  return oneLine(whole ? spaced : `${spaced.replace(/\ufffd$/, '')}…`, Infinity);
}

export function treeLayout(root: Uint8Array, columns: number, open: Record<string, boolean>): TreeLayout {
  const opened = new Map<string, Embedded>();
  const anyChosen = Object.keys(open).length > 0;
  const roomAt = (depth: number): number => Math.max(16, columns - depth * 2);

  function isOpen({ document, kind, depth }: Scope, start: number): boolean {
    const { bytes, idPrefix } = document;
    const container = hasChildren(bytes, start);
    if (!container && bytes[start] !== QUOTE) return false;
    const chosen = anyChosen ? open[idPrefix + start] : undefined;
    if (chosen !== undefined) return chosen;
    if (!container || depth >= OPEN_DEPTH) return false;
    return kind !== 'array' || bytes.length <= SMALL_DOCUMENT || !head(bytes, start, SMALL_ELEMENT).whole;
  }

  function holdsAt(cursor: TreeCursor, scope: Scope, start: number): TreeRow['holds'] {
    const { bytes } = scope.document;
    const key = keyAt(cursor);
    const room = roomAt(scope.depth) - String(key ?? '').length;
    return guessHolds(head(bytes, start, 5000).source, key, room);
  }

  function enter(cursor: TreeCursor, scope: Scope, start: number): void {
    const { bytes, idPrefix, anchor } = scope.document;
    const node = { depth: scope.depth + 1, row: cursor.row, outer: { ...cursor } };
    if (bytes[start] === QUOTE) {
      const id = idPrefix + start;
      const resume = stringEnd(bytes, start);
      const held = opened.get(id) ?? openString(bytes.subarray(start, resume), holdsAt(cursor, scope, start));
      opened.set(id, held);
      const { kind, at } = entrance(held);
      const document = { bytes: held.bytes, idPrefix: `${id}/`, anchor: anchor ?? resume };
      cursor.scope = { ...node, kind, document, resume };
      cursor.at = at;
    } else {
      cursor.scope = { ...node, kind: containerKind(bytes[start]), document: scope.document };
      cursor.at = start + 1;
    }
    cursor.index = 0;
  }

  const hexWidthAt = (depth: number): number => Math.min(16, hexWidth(roomAt(depth)));
  const lineEnd = ({ kind, depth, document }: Scope, at: number): number =>
    kind === 'hex' ? at + hexWidthAt(depth) : rowEnd(document.bytes, at, roomAt(depth));

  function lineText(scope: Scope, at: number): string {
    const { bytes } = scope.document;
    return scope.kind === 'hex'
      ? `${hexOffset(at, bytes.length)}  ${hexParts(bytes, at, hexWidthAt(scope.depth)).join('')}`
      : rowText(bytes.subarray(at, lineEnd(scope, at)), false);
  }

  function describe(cursor: TreeCursor, scope: Scope, start: number): Omit<TreeRow, 'id' | 'depth' | 'parent'> {
    const { bytes } = scope.document;
    const name = keyAt(cursor);
    const key = typeof name === 'string' ? oneLine(name, 100) : name;
    const expanded = isOpen(scope, start);
    const text = preview(bytes, start);
    if (opens(bytes[start])) {
      if (!hasChildren(bytes, start)) return { key, kind: 'container', text };
      return { key, kind: 'container', text: expanded ? (text[0] === '{' ? '{…}' : '[…]') : text, open: expanded };
    }
    if (bytes[start] !== QUOTE) return { key, kind: /^[-\d]/.test(text) ? 'number' : 'literal', text };
    const { source, whole } = head(bytes, start, 4000);
    const uri = whole && (name === 'uri' || URI.test(toText(source))) ? stringValue(source) : undefined;
    const holds = holdsAt(cursor, scope, start) ?? (expanded ? 'text' : undefined);
    return { key, kind: 'string', text, uri, holds, open: holds && expanded };
  }

  return {
    bytes: root,
    done: (cursor) => cursor.scope === undefined,
    offset: ({ scope, at }) => scope?.document.anchor ?? at,
    start() {
      const { kind, at } = entrance({ as: 'json', bytes: root });
      const scope = { kind, document: { bytes: root, idPrefix: '' }, depth: 0, row: -1 };
      const cursor = { scope, at, index: 0, row: 0 };
      settle(cursor);
      return cursor;
    },
    advance(cursor) {
      const scope = cursor.scope as Scope;
      const start = valueStart(scope, cursor.at);
      if (isLeafScope(scope)) cursor.at = lineEnd(scope, start);
      else if (isOpen(scope, start)) enter(cursor, scope, start);
      else {
        cursor.at = Math.max(valueEnd(scope.document.bytes, start), start + 1);
        cursor.index++;
      }
      cursor.row++;
      settle(cursor);
    },
    read(cursor) {
      const scope = cursor.scope as Scope;
      const start = valueStart(scope, cursor.at);
      const place = { id: scope.document.idPrefix + start, depth: scope.depth, parent: scope.row };
      if (isLeafScope(scope)) return { ...place, kind: 'line', text: lineText(scope, start) };
      return { ...place, ...describe(cursor, scope, start) };
    },
    path(cursor) {
      const steps: (string | number | undefined)[] = [];
      for (let node: TreeCursor | undefined = cursor; node; node = node.scope?.outer) steps.push(keyAt(node));
      return steps.filter((step) => step !== undefined).reverse();
    },
    value(cursor) {
      const scope = cursor.scope as Scope;
      const { bytes } = scope.document;
      if (isLeafScope(scope)) return scope.kind === 'text' ? toText(bytes) : lineText(scope, cursor.at);
      const start = valueStart(scope, cursor.at);
      const source = bytes.subarray(start, valueEnd(bytes, start));
      return source[0] === QUOTE ? stringValue(source) : toText(source);
    },
  };
}

/** The nodes to open so that the byte at `offset` has a row. */
export function nodesAround(bytes: Uint8Array, offset: number): Record<string, boolean> {
  const around: number[] = [];
  for (let at = 0; at < offset; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) at = stringEnd(bytes, at) - 1;
    else if (opens(byte)) around.push(at);
    else if (closes(byte)) around.pop();
  }
  return Object.fromEntries(around.slice(1, DEEPEST_REVEAL).map((start) => [start, true]));
}
