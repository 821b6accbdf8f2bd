import { diffArrays } from 'diff';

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

/** Work that yields wherever it can be paused. */
export type Work<Result> = Generator<void, Result>;

const LINES_A_STEP = 4096;
/** Myers' algorithm is quadratic in the edits, so each use of it is bounded, and so is their sum. */
const MYERS = { maxEditLength: 1000, timeout: 100 };
const MYERS_BUDGET_MS = 3000;

type Lines = readonly string[];

function trimmed(before: Lines, after: Lines, region: Change): Change {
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

function myers(before: Lines, after: Lines, region: Change): Change[] | undefined {
  const { beforeStart, beforeEnd, afterStart, afterEnd } = region;
  const parts = diffArrays(before.slice(beforeStart, beforeEnd), after.slice(afterStart, afterEnd), MYERS);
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

/** Each line's position, or -1 for one that occurs more than once. */
function* positions(lines: Lines, start: number, end: number): Work<Map<string, number>> {
  const found = new Map<string, number>();
  for (let at = start; at < end; at++) {
    const line = lines[at] as string;
    found.set(line, found.has(line) ? -1 : at);
    if (at % LINES_A_STEP === 0) yield;
  }
  return found;
}

interface Anchor {
  before: number;
  after: number;
  previous?: Anchor;
}

/** Patience diff: the longest run, in order on both sides, of the lines that occur once on each. */
function* anchors(before: Lines, after: Lines, region: Change): Work<Anchor[]> {
  const inBefore = yield* positions(before, region.beforeStart, region.beforeEnd);
  const inAfter = yield* positions(after, region.afterStart, region.afterEnd);
  const piles: Anchor[] = [];
  for (const [line, from] of inBefore) {
    if (from % LINES_A_STEP === 0) yield;
    const to = inAfter.get(line) ?? -1;
    if (from < 0 || to < 0) continue;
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

export function* diffLines(before: Lines, after: Lines): Work<LineDiff> {
  const result: LineDiff = { changes: [], coarse: false };
  let spentMs = 0;

  function compare(region: Change): Change[] | undefined {
    const removed = region.beforeEnd - region.beforeStart;
    const added = region.afterEnd - region.afterStart;
    if (removed === 0 || added === 0 || removed + added === 2) return removed + added === 0 ? [] : [region];
    if (spentMs > MYERS_BUDGET_MS) return undefined;
    const started = performance.now();
    const changes = myers(before, after, region);
    spentMs += performance.now() - started;
    return changes;
  }

  const whole = trimmed(before, after, {
    beforeStart: 0,
    beforeEnd: before.length,
    afterStart: 0,
    afterEnd: after.length,
  });
  const direct = compare(whole);
  if (direct) return { changes: direct, coarse: false };

  let { beforeStart, afterStart } = whole;
  for (const anchor of [
    ...(yield* anchors(before, after, whole)),
    { before: whole.beforeEnd, after: whole.afterEnd },
  ]) {
    if (anchor.before > beforeStart || anchor.after > afterStart) {
      const gap = trimmed(before, after, { beforeStart, beforeEnd: anchor.before, afterStart, afterEnd: anchor.after });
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
