const DAY_MS = 86_400_000;
const HALF_DAY_MINUTES = 720;
const NEAR_MINUTES = 5;

/** Two days cover any time zone. */
const isToday = (ms: number, now: number): boolean => Math.abs(ms - now) < 2 * DAY_MS;

/** Whether a time of day in the text is what the clock showed, here or in UTC. */
function isNow(text: string, now: number): boolean {
  const [, hours, minutes] = /(\d\d?):(\d\d)/.exec(text) ?? [];
  return [0, new Date(now).getTimezoneOffset()].some((offset) => {
    const apart = Math.abs(now / 60_000 - offset - Number(hours) * 60 - Number(minutes)) % HALF_DAY_MINUTES;
    return Math.min(apart, HALF_DAY_MINUTES - apart) < NEAR_MINUTES;
  });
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
    changes: (text, now) => isToday(Date.parse(text.slice(0, 10)), now) || isNow(text, now),
  },
  {
    name: 'the current time',
    found: /\b(?:\w{3},? (?:\d\d \w{3}|\w{3} \d\d) |\d\d?\/\d\d?\/)\d{4}/,
    changes: (text, now) => isToday(Date.parse(text), now),
  },
  { name: 'the current time', found: /\b\d\d?:\d\d:\d\d(?:\.\d+)?(?:\s[AP]M)?/, changes: isNow },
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

/**
 * Splits text at the values that will differ next time. `now` is when it was recorded. A value that the request
 * `sent` holds too is an echo, and stays. `rest` is the text after the last such value.
 */
export function cutAtVolatile(text: string, now: number, sent: string): { parts: Volatile[]; rest: string } {
  const parts: Volatile[] = [];
  let end = 0;
  for (const match of text.matchAll(ANY_KIND)) {
    const [part, ...groups] = match;
    const { name, found, pattern = found.source, changes } = KINDS[groups.indexOf(part)] as VolatileKind;
    if (changes?.(part, now) === false || (!part.startsWith('[') && sent.includes(part))) continue;
    parts.push({ name, pattern, before: text.slice(end, match.index) });
    end = match.index + part.length;
  }
  return { parts, rest: text.slice(end) };
}
