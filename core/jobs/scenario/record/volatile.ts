const DAY_MS = 86_400_000;
const MINUTE_MS = 60_000;
const NEAR_MS = 5 * MINUTE_MS;
const NEAR_IN_ANY_ZONE_MS = 3000;

/** Two days cover any time zone. */
const isToday = (ms: number, now: number): boolean => Math.abs(ms - now) < 2 * DAY_MS;

/** Whether the moments are less than `near` apart on a dial that repeats after `period`. */
function isNear(a: number, b: number, period: number, near: number): boolean {
  const apart = Math.abs(a - b) % period;
  return Math.min(apart, period - apart) < near;
}

/** Whether a time of day is what the clock showed: roughly, here or in UTC, or to a few seconds in any time zone. */
function isNow(text: string, now: number): boolean {
  const [, hours, minutes, seconds] = /(\d\d?):(\d\d)(?::(\d\d))?/.exec(text) ?? [];
  const ms = (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
  if (isNear(ms + Number(seconds) * 1000, now, 15 * MINUTE_MS, NEAR_IN_ANY_ZONE_MS)) return true;
  return [0, new Date(now).getTimezoneOffset()].some((offset) =>
    isNear(ms, now - offset * MINUTE_MS, DAY_MS / 2, NEAR_MS),
  );
}

interface VolatileKind {
  name: string;
  found: RegExp;
  /** What to expect in its place, if not `found`. */
  pattern?: string;
  changes?(text: string, now: number): boolean;
}

const KINDS: VolatileKind[] = [
  {
    name: 'the current time',
    found: /\d{4}-\d\d-\d\d(?:[T ]\d\d:[\d:.]*\d)?/,
    changes(text, now) {
      const day = Date.parse(text.slice(0, 10));
      // A later day at this very time is an expiry, which moves with the clock.
      return isToday(day, now) || (day > now && isNow(text, now));
    },
  },
  {
    name: 'the current time',
    found: /\b(?:(?:[A-Z][a-z]{2,8},? )?(?:\d\d? [A-Z][a-z]{2,8}|[A-Z][a-z]{2,8} \d\d?),? |\d\d?\/\d\d?\/)\d{4}/,
    changes: (text, now) => isToday(Date.parse(text), now),
  },
  { name: 'the current time', found: /(?<![\d:+-])\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\s[AP]M)?/, changes: isNow },
  {
    name: 'the current time',
    found: /\b\d{10}(?:\d{3}|\.\d+)?\b/,
    changes: (text, now) => [1, 1000].some((unit) => isToday(Number(text) * unit, now)),
  },
  { name: 'a UUID', found: /[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}/, pattern: String.raw`[\da-fA-F-]{36}` },
  { name: 'a credential', found: /\[redacted:[\w.-]+\]/, pattern: String.raw`[^"\n]+` },
];
const ANY_KIND = new RegExp(KINDS.map(({ found }) => `(${found.source})`).join('|'), 'g');

export interface Volatile {
  name: string;
  pattern: string;
  /** The constant text since the previous part. */
  before: string;
}

export interface Cut {
  parts: Volatile[];
  rest: string;
  fixed: Set<string>;
}

/**
 * Splits text at the values that will differ next time. `now` is when it was recorded. A value that the request
 * `sent` holds too is an echo, and stays. `rest` is the text after the last such value, and `fixed`
 * has the start of each value that only looks like one.
 */
export function cutAtVolatile(text: string, now: number, sent: string): Cut {
  const parts: Volatile[] = [];
  const fixed = new Set<string>();
  let end = 0;
  for (const match of text.matchAll(ANY_KIND)) {
    const [part, ...groups] = match;
    const { name, found, pattern = found.source, changes } = KINDS[groups.indexOf(part)] as VolatileKind;
    if (changes?.(part, now) === false || (!part.startsWith('[') && sent.includes(part))) {
      // No later date has a past year, so that year stands for all its dates.
      const year = /^\d{4}-(?=\d\d-)/.exec(part)?.[0];
      fixed.add(year && Number.parseInt(year, 10) < new Date(now - 2 * DAY_MS).getUTCFullYear() ? year : part);
      continue;
    }
    parts.push({ name, pattern, before: text.slice(end, match.index) });
    end = match.index + part.length;
  }
  return { parts, rest: text.slice(end), fixed };
}
