import { counted, formatCount } from '#core/base/display.ts';
import type { Work } from '#core/base/slices.ts';
import { toBytes, toText } from '#core/base/utf8.ts';
import { diffLines } from '../line-diff.ts';
import type { Layout, LineRow, StyledText } from './layout.ts';
import { rowEnd, rowText, startsLine, type TextCursor, textLayout } from './text.ts';

const CONTEXT_LINES = 3;
/** In a changed line, a longer unchanged start or end is cut down to this many characters. */
const CONTEXT_CHARACTERS = 200;
const LINES_PER_STEP = 1024;

interface DiffLine {
  /** Counted from 1, in the earlier text for a removed line and in the later one otherwise. */
  number?: number;
  change?: LineRow['change'];
  /** The bytes of the line that differ from its counterpart's. */
  differs?: [from: number, to: number];
}

/** A unified diff as one text, so that it wraps and is searched like any other. */
export interface DiffText {
  bytes: Uint8Array;
  lines: DiffLine[];
  summary: string;
}

const isLowSurrogate = (code: number): boolean => code >= 0xdc00 && code <= 0xdfff;

/** `line`, with the start and end that it shares with `other` shortened, and the range that differs. */
function compareLine(line: string, other: string | undefined): Pick<DiffLine, 'differs'> & { text: string } {
  if (other === undefined) return { text: line };
  const shortest = Math.min(line.length, other.length);
  let from = 0;
  while (from < shortest && line.charCodeAt(from) === other.charCodeAt(from)) from++;
  let to = line.length;
  const shift = other.length - line.length;
  while (to > from && to + shift > from && line.charCodeAt(to - 1) === other.charCodeAt(to - 1 + shift)) to--;
  if (isLowSurrogate(line.charCodeAt(from))) from--;
  if (isLowSurrogate(line.charCodeAt(to))) to++;
  const start = from > CONTEXT_CHARACTERS ? `…${line.slice(from - CONTEXT_CHARACTERS, from)}` : line.slice(0, from);
  const middle = line.slice(from, to);
  const offset = Buffer.byteLength(start);
  return { text: start + middle + shortened(line.slice(to)), differs: [offset, offset + Buffer.byteLength(middle)] };
}

const shortened = (text: string): string =>
  text.length > CONTEXT_CHARACTERS ? `${text.slice(0, CONTEXT_CHARACTERS)}…` : text;

function* joinLines(texts: string[]): Work<Uint8Array> {
  const pieces: Uint8Array[] = [];
  for (let at = 0; at < texts.length; at += LINES_PER_STEP) {
    pieces.push(toBytes(`${texts.slice(at, at + LINES_PER_STEP).join('\n')}\n`));
    yield;
  }
  return Buffer.concat(pieces);
}

export function* diffText(before: readonly string[], after: readonly string[]): Work<DiffText> {
  const { changes, coarse } = yield* diffLines(before, after);
  const texts: string[] = [];
  const lines: DiffLine[] = [];
  const count = { added: 0, removed: 0 };
  let shown = 0;

  function addContext(end: number): void {
    for (; shown < end; shown++) {
      texts.push(shortened(after[shown] as string));
      lines.push({ number: shown + 1 });
    }
  }
  function skipTo(end: number): void {
    if (end <= shown) return;
    texts.push(counted(end - shown, 'unchanged line'));
    lines.push({ change: 'skipped' });
    shown = end;
  }
  function* addChanged(change: 'added' | 'removed', own: string[], others: string[], start: number): Work<void> {
    for (const [index, line] of own.entries()) {
      const { text, differs } = compareLine(line, others[index]);
      texts.push(text);
      lines.push({ number: start + index + 1, change, differs });
      if (++count[change] % LINES_PER_STEP === 0) yield;
    }
  }

  // What follows a final line break is not a line.
  const lastLine = after.at(-1) === '' ? after.length - 1 : after.length;
  for (const [index, { beforeStart, beforeEnd, afterStart, afterEnd }] of changes.entries()) {
    skipTo(afterStart - CONTEXT_LINES);
    addContext(afterStart);
    const removed = before.slice(beforeStart, beforeEnd);
    const added = after.slice(afterStart, afterEnd);
    yield* addChanged('removed', removed, added, beforeStart);
    yield* addChanged('added', added, removed, afterStart);
    shown = afterEnd;
    addContext(Math.min(afterEnd + CONTEXT_LINES, changes[index + 1]?.afterStart ?? lastLine));
  }
  if (changes.length === 0) return { bytes: new Uint8Array(), lines, summary: 'No changes' };
  skipTo(lastLine);
  const tally = `${counted(count.added, 'line')} added, ${formatCount(count.removed)} removed`;
  const summary = coarse ? `${tally}. Parts were too different to match line by line.` : tally;
  return { bytes: yield* joinLines(texts), lines, summary };
}

export const linesOf = (text: Uint8Array): string[] => toText(text).split('\n');

export function diffLayout(diff: DiffText, columns: number): Layout<TextCursor & { lineAt: number }, LineRow> {
  const { bytes, lines, summary } = diff;
  const text = textLayout(bytes, columns, false);
  return {
    ...text,
    summary,
    start: () => ({ ...text.start(), lineAt: 0 }),
    advance(cursor) {
      text.advance(cursor);
      if (startsLine(bytes, cursor.at)) cursor.lineAt = cursor.at;
    },
    read({ at, line, lineAt }) {
      const { number, change, differs = [0, 0] } = lines[line] as DiffLine;
      const row = bytes.subarray(at, rowEnd(bytes, at, columns));
      const [from, to] = differs.map((offset) => Math.max(0, lineAt + offset - at));
      const spans: StyledText[] = [
        [rowText(row.subarray(0, from), false)],
        [rowText(row.subarray(from, to), true), 'differs'],
        [rowText(row.subarray(to), false)],
      ];
      return { label: at === lineAt ? String(number ?? '') : '', change, spans: spans.filter(([run]) => run !== '') };
    },
  };
}
