import { diffArrays } from 'diff';
import type { Work } from '#core/base/slices.ts';

/** Lines `[beforeStart, beforeEnd)` became lines `[afterStart, afterEnd)`. */
export interface Change {
  beforeStart: number;
  beforeEnd: number;
  afterStart: number;
  afterEnd: number;
}

export interface LineDiff {
  changes: Change[];
  /** Whether some region was too different to match line by line, and counts as replaced whole. */
  coarse: boolean;
}

const LINES_PER_STEP = 4096;
/** Myers' algorithm is quadratic in the edits, so each use of it is bounded, and so is their sum. */
const MYERS = { maxEditLength: 1000, timeout: 100 };
const MYERS_BUDGET_MS = 3000;
/** `diffArrays` reads every line before its timeout starts, so a longer region is first split at anchors. */
const LONGEST_DIRECT = 20_000;

function trimmed<Line>(before: ArrayLike<Line>, after: ArrayLike<Line>, region: Change): Change {
  let { beforeStart, beforeEnd, afterStart, afterEnd } = region;
  while (beforeStart < beforeEnd && afterStart < afterEnd && before[beforeStart] === after[afterStart]) {
    beforeStart++;
    afterStart++;
  }
  while (beforeStart < beforeEnd && afterStart < afterEnd && before[beforeEnd - 1] === after[afterEnd - 1]) {
    beforeEnd--;
    afterEnd--;
  }
  return { beforeStart, beforeEnd, afterStart, afterEnd };
}

function myers({ before, after }: Numbered, region: Change): Change[] | undefined {
  const { beforeStart, beforeEnd, afterStart, afterEnd } = region;
  const parts = diffArrays(
    Array.from(before.subarray(beforeStart, beforeEnd)),
    Array.from(after.subarray(afterStart, afterEnd)),
    MYERS,
  );
  if (!parts) return undefined;
  const changes: Change[] = [];
  let [from, to] = [beforeStart, afterStart];
  for (const { added, removed, count } of parts) {
    const change = { beforeStart: from, afterStart: to };
    if (!added) from += count;
    if (!removed) to += count;
    if (!added && !removed) continue;
    const last = changes.at(-1);
    const ends = { beforeEnd: from, afterEnd: to };
    if (last?.beforeEnd === change.beforeStart && last.afterEnd === change.afterStart) Object.assign(last, ends);
    else changes.push({ ...change, ...ends });
  }
  return changes;
}

const NOWHERE = -1;
const REPEATED = -2;

/** A region's lines as numbers, which compare faster than text. Entries outside the region are unset. */
interface Numbered {
  /** Where each line first occurs in the earlier text, or NOWHERE. */
  before: Int32Array;
  after: Int32Array;
  /** By a line's number: where it is in the later text, NOWHERE, or REPEATED when either text has it twice. */
  places: Int32Array;
  /** By a line's number: 1 when the later text has it. */
  kept: Uint8Array;
}

function* numbered(beforeLines: readonly string[], afterLines: readonly string[], region: Change): Work<Numbered> {
  const numbers = new Map<string, number>();
  const before = new Int32Array(region.beforeEnd);
  const after = new Int32Array(region.afterEnd);
  const places = new Int32Array(before.length).fill(NOWHERE);
  const kept = new Uint8Array(before.length);
  for (let at = region.beforeStart; at < before.length; at++) {
    const first = numbers.get(beforeLines[at] as string);
    if (first === undefined) numbers.set(beforeLines[at] as string, at);
    else places[first] = REPEATED;
    before[at] = first ?? at;
    if (at % LINES_PER_STEP === 0) yield;
  }
  for (let at = region.afterStart; at < after.length; at++) {
    const number = numbers.get(afterLines[at] as string) ?? NOWHERE;
    after[at] = number;
    if (number !== NOWHERE) {
      places[number] = places[number] === NOWHERE ? at : REPEATED;
      kept[number] = 1;
    }
    if (at % LINES_PER_STEP === 0) yield;
  }
  return { before, after, places, kept };
}

/** How many lines of a region the other text does not have at all. */
function unmatchedIn({ before, after, kept }: Numbered, region: Change): number {
  let count = 0;
  for (let at = region.beforeStart; at < region.beforeEnd; at++) if (!kept[before[at] as number]) count++;
  for (let at = region.afterStart; at < region.afterEnd; at++) if (after[at] === NOWHERE) count++;
  return count;
}

interface Anchor {
  before: number;
  after: number;
  previous?: Anchor;
}

/** Patience diff: the longest run, in order on both sides, of the lines that occur once on each. */
function* anchors({ places }: Numbered): Work<Anchor[]> {
  const piles: Anchor[] = [];
  for (let from = 0; from < places.length; from++) {
    if (from % LINES_PER_STEP === 0) yield;
    const to = places[from] as number;
    if (to < 0) continue;
    let [low, high] = [0, piles.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((piles[middle] as Anchor).after < to) low = middle + 1;
      else high = middle;
    }
    piles[low] = { before: from, after: to, previous: piles[low - 1] };
  }
  const run: Anchor[] = [];
  for (let anchor = piles.at(-1); anchor; anchor = anchor.previous) run.push(anchor);
  return run.reverse();
}

const sizeOf = (region: Change): number => region.beforeEnd - region.beforeStart + region.afterEnd - region.afterStart;

export function* diffLines(before: readonly string[], after: readonly string[]): Work<LineDiff> {
  const result: LineDiff = { changes: [], coarse: false };
  const whole = trimmed(before, after, {
    beforeStart: 0,
    beforeEnd: before.length,
    afterStart: 0,
    afterEnd: after.length,
  });
  const lines = yield* numbered(before, after, whole);
  let spentMs = 0;

  function compare(region: Change): Change[] | undefined {
    const size = sizeOf(region);
    if (size === 0) return [];
    if (size === 2 || region.beforeStart === region.beforeEnd || region.afterStart === region.afterEnd) return [region];
    const unmatched = unmatchedIn(lines, region);
    if (unmatched === size) return [region];
    if (unmatched > MYERS.maxEditLength || spentMs > MYERS_BUDGET_MS) return undefined;
    const started = performance.now();
    const changes = myers(lines, region);
    spentMs += performance.now() - started;
    return changes;
  }

  const direct = sizeOf(whole) <= LONGEST_DIRECT && compare(whole);
  if (direct) return { changes: direct, coarse: false };

  let { beforeStart, afterStart } = whole;
  for (const anchor of [...(yield* anchors(lines)), { before: whole.beforeEnd, after: whole.afterEnd }]) {
    if (anchor.before > beforeStart || anchor.after > afterStart) {
      const gap = trimmed(lines.before, lines.after, {
        beforeStart,
        beforeEnd: anchor.before,
        afterStart,
        afterEnd: anchor.after,
      });
      const changes = compare(gap);
      result.coarse ||= !changes;
      result.changes.push(...(changes ?? [gap]));
      yield;
    }
    beforeStart = anchor.before + 1;
    afterStart = anchor.after + 1;
  }
  return result;
}
