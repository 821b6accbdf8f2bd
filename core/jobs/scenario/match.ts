import { SCHEMA_TIME_LIMIT_MS, validate } from '#core/analysis/schema/validate.ts';
import { counted, formatDuration } from '#core/base/display.ts';
import { isMap, plain, sameScalar } from '#core/base/json/exact-values.ts';
import { at, formatPath, type JsonObject, type JsonPath } from '#core/base/json/value.ts';
import { withinTime } from '#core/base/time-limit.ts';
import type { Matcher } from './expectation-format.ts';
import { StepFailure } from './step-failure.ts';
import { digestOf } from './subjects.ts';
import type { Variables } from './variables.ts';

export interface Mismatch {
  /** In the reply. */
  path: JsonPath;
  /** In the step. */
  place: JsonPath;
  /** Undefined where nothing is expected, and where nothing came. */
  expected: unknown;
  actual: unknown;
  /** What is wrong, where the two values do not say it. */
  note?: string;
}

type MatchLocation = Pick<Mismatch, 'path' | 'place'>;

interface MatchContext {
  variables: Variables;
  deadline: number;
}

/** For all the patterns and schemas of one comparison, each of which has a shorter limit of its own. */
const MATCH_TIME_LIMIT_MS = 10_000;

const inside = ({ path, place }: MatchLocation, key: string | number, written = key): MatchLocation => ({
  path: [...path, key],
  place: [...place, written],
});

/** The differences between two values, where nothing is a matcher and no member may be extra. */
export function* differences(expected: unknown, actual: unknown, location: MatchLocation): Generator<Mismatch> {
  if (Array.isArray(expected) && Array.isArray(actual) && expected.length === actual.length) {
    for (const [index, each] of expected.entries()) yield* differences(each, actual[index], inside(location, index));
  } else if (isMap(expected) && isMap(actual)) {
    for (const key of new Set([...Object.keys(expected), ...Object.keys(actual)])) {
      yield* differences(at(expected, key), at(actual, key), inside(location, key));
    }
  } else if (!sameScalar(expected, actual)) yield { ...location, expected, actual };
}

/** A check that cannot be made ends the test: taking it for a mismatch would let `awaitNone` pass. */
function problemsWith(schema: unknown, value: unknown, { place }: MatchLocation, { deadline }: MatchContext) {
  const { problems, unchecked } = validate(schema, value, { formats: true });
  if (unchecked) {
    const isSlowPattern = place.at(-1) === '$pattern' && unchecked.includes(`${SCHEMA_TIME_LIMIT_MS} ms`);
    const slow = `The pattern ran for more than ${SCHEMA_TIME_LIMIT_MS} ms: it backtracks, or the text is very long.`;
    throw new StepFailure(isSlowPattern ? slow : unchecked, { place });
  }
  if (performance.now() < deadline) return problems;
  throw new StepFailure(`Patterns and schemas ran for more than ${formatDuration(MATCH_TIME_LIMIT_MS)}.`, { place });
}

/** A time limit costs half a millisecond. Short text needs none when no group repeats and there are few choices. */
function isFound(pattern: string, text: string, location: MatchLocation, context: MatchContext): boolean {
  const isQuick = text.length <= 200 && !/\)[*+{]/.test(pattern) && pattern.replace(/[^*+?{|]/g, '').length <= 2;
  if (isQuick && performance.now() < context.deadline) return new RegExp(pattern, 'u').test(text);
  return problemsWith({ pattern }, text, location, context).length === 0;
}

const ARBITRARY_TEXT = '\ue000\ue001';

export const quotedForPattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

type Match = (given: never, actual: unknown, location: MatchLocation, context: MatchContext) => Iterable<Mismatch>;

const unless = (
  holds: boolean,
  location: MatchLocation,
  actual: unknown,
  note: string,
  expected?: unknown,
): Mismatch[] => (holds ? [] : [{ ...location, expected, actual, note }]);

/** The expectations that are left over when each gets an item of its own. An earlier one gives way if it can take another. */
function unassigned(
  expectations: number,
  items: number,
  fits: (expectation: number, item: number) => boolean,
): number[] {
  const owners = new Map<number, number>();
  function assign(expectation: number, tried: Set<number>): boolean {
    for (const taken of [false, true]) {
      for (let item = 0; item < items; item++) {
        if (owners.has(item) !== taken || tried.has(item) || !fits(expectation, item)) continue;
        if (taken && !assign(owners.get(item) as number, tried.add(item))) continue;
        owners.set(item, expectation);
        return true;
      }
    }
    return false;
  }
  return Array.from({ length: expectations }, (_, index) => index).filter((index) => !assign(index, new Set()));
}

const MATCHERS: Record<Matcher, Match> = {
  $exact: (given: unknown, actual, location, { variables }) => differences(variables.fill(given), actual, location),
  $pattern(given: string, actual, location, context) {
    let hasHole = false;
    const pattern = context.variables.text(given, (value) => {
      hasHole ||= value === '';
      return quotedForPattern(value);
    });
    if (hasHole && isFound(pattern, ARBITRARY_TEXT, location, context))
      throw new StepFailure(`A variable is empty, so /${pattern}/ would match any text.`, { place: location.place });
    const holds = typeof actual === 'string' && isFound(pattern, actual, location, context);
    return unless(holds, location, actual, `does not match /${pattern}/`);
  },
  $schema(given: JsonObject, actual, location, context) {
    if (actual === undefined) return unless(false, location, actual, 'is missing');
    return problemsWith(plain(context.variables.fill(given)), plain(actual), location, context).flatMap(
      ({ path, message }) =>
        unless(false, { ...location, path: [...location.path, ...path] }, at(actual, ...path), message),
    );
  },
  $contains(given: string | unknown[], actual, location, context) {
    if (typeof given === 'string') {
      const part = context.variables.text(given);
      if (part === '') throw new StepFailure('$contains has no text to look for.', { place: location.place });
      return unless(typeof actual === 'string' && actual.includes(part), location, actual, 'lacks this text', part);
    }
    if (!Array.isArray(actual)) return unless(false, location, actual, 'is no list');
    const placeOf = (index: number): MatchLocation => ({ ...location, place: [...location.place, index] });
    const fits = (index: number, item: number): boolean =>
      mismatches(given[index], actual[item], placeOf(index), context).next().done === true;
    return unassigned(given.length, actual.length, fits).flatMap((index) => {
      const note = actual.some((_, item) => fits(index, item)) ? 'has too few such items' : 'has no such item';
      return unless(false, placeOf(index), narrowed(actual, given[index]), note, context.variables.fill(given[index]));
    });
  },
  $length(given: number, actual, location) {
    const length = typeof actual === 'string' ? [...actual].length : Array.isArray(actual) ? actual.length : undefined;
    const note = length === undefined ? 'is no list or text' : `has length ${length}, not ${given}`;
    return unless(sameScalar(length, given), location, actual, note);
  },
  $sha256(given: string | { digest: string; ignore: string }, actual, location) {
    const { digest, ignore } = typeof given === 'string' ? { digest: given, ignore: undefined } : given;
    const found = actual === undefined ? undefined : withinTime(MATCH_TIME_LIMIT_MS, () => digestOf(actual, ignore));
    if (actual !== undefined && !found)
      throw new StepFailure('The pattern of "ignore" ran too long.', { place: location.place });
    return unless(found === digest.toLowerCase(), location, actual, found ? `has the SHA-256 ${found}` : 'is missing');
  },
  $absent: (_: true, actual, location) => unless(actual === undefined, location, actual, 'should be absent'),
};

const memberNamed = (key: string): string => key.replace(/^\$\$/, '$$');

/** The items with only the members that `like` speaks of, so that a diff shows no others. */
function narrowed(items: unknown[], like: unknown): unknown[] {
  const keys = Object.keys(isMap(like) ? like : {}).filter((key) => !Object.hasOwn(MATCHERS, key));
  const narrow = (item: unknown): unknown =>
    Object.fromEntries(keys.map(memberNamed).map((key) => [key, at(item, key)]));
  return items.map((item) => (keys.length > 0 && isMap(item) ? narrow(item) : item));
}

function* memberMismatches(
  expected: JsonObject,
  actual: unknown,
  location: MatchLocation,
  context: MatchContext,
): Generator<Mismatch> {
  for (const [key, wanted] of Object.entries(expected)) {
    if (Object.hasOwn(MATCHERS, key)) {
      yield* MATCHERS[key as Matcher](
        wanted as never,
        actual,
        { ...location, place: [...location.place, key] },
        context,
      );
    } else if (!isMap(actual)) return yield { ...location, expected: context.variables.fill(expected), actual };
    else {
      const name = memberNamed(key);
      const found = mismatches(wanted, at(actual, name), inside(location, name, key), context);
      const isUnparsed = name === 'json' && Object.hasOwn(actual, name) && actual.json === undefined;
      if (!isUnparsed) yield* found;
      else if (!found.next().done)
        yield* unless(false, inside(location, name), actual.text, 'is missing: the text is no JSON');
    }
  }
}

function* mismatches(
  expected: unknown,
  actual: unknown,
  location: MatchLocation,
  context: MatchContext,
): Generator<Mismatch> {
  if (isMap(expected)) yield* memberMismatches(expected, actual, location, context);
  else if (!Array.isArray(expected) || !Array.isArray(actual)) {
    yield* differences(context.variables.fill(expected), actual, location);
  } else if (expected.length === actual.length) {
    for (const [index, each] of expected.entries())
      yield* mismatches(each, actual[index], inside(location, index), context);
  } else {
    const note = `has ${counted(actual.length, 'item')}, not ${expected.length}`;
    yield* unless(false, location, narrowed(actual, expected[0]), note, context.variables.fill(expected));
  }
}

/** Where `actual` departs from what a step expects. Objects match as subsets, and lists item by item. */
export const match = (expected: unknown, actual: unknown, variables: Variables): Generator<Mismatch> =>
  mismatches(
    expected,
    actual,
    { path: [], place: ['expect'] },
    { variables, deadline: performance.now() + MATCH_TIME_LIMIT_MS },
  );

export const nameOfPath = (path: JsonPath): string => formatPath(path) || 'the reply';
