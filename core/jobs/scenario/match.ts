import { SCHEMA_TIME_LIMIT_MS, validate } from '#core/analysis/schema/validate.ts';
import { counted, formatDuration } from '#core/base/display.ts';
import { at, formatPath, type JsonObject, type JsonPath } from '#core/base/json/value.ts';
import type { Matcher } from './expectation-format.ts';
import { StepFailure } from './step-failure.ts';
import { isMap, plain, sameScalar } from './values.ts';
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

type Spot = Pick<Mismatch, 'path' | 'place'>;

interface Scope {
  variables: Variables;
  deadline: number;
}

/** For all the patterns and schemas of one comparison, each of which has a shorter limit of its own. */
const MATCH_TIME_LIMIT_MS = 10_000;

const inside = ({ path, place }: Spot, key: string | number, written = key): Spot => ({
  path: [...path, key],
  place: [...place, written],
});

/** The differences between two values, where nothing is a matcher and no member may be extra. */
export function* differences(expected: unknown, actual: unknown, spot: Spot): Generator<Mismatch> {
  if (Array.isArray(expected) && Array.isArray(actual) && expected.length === actual.length) {
    for (const [index, each] of expected.entries()) yield* differences(each, actual[index], inside(spot, index));
  } else if (isMap(expected) && isMap(actual)) {
    for (const key of new Set([...Object.keys(expected), ...Object.keys(actual)])) {
      yield* differences(at(expected, key), at(actual, key), inside(spot, key));
    }
  } else if (!sameScalar(expected, actual)) yield { ...spot, expected, actual };
}

/** A check that cannot be made ends the test: taking it for a mismatch would let `awaitNone` pass. */
function problemsWith(schema: unknown, value: unknown, { place }: Spot, { deadline }: Scope) {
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
function isFound(pattern: string, text: string, spot: Spot, scope: Scope): boolean {
  const isQuick = text.length <= 200 && !/\)[*+{]/.test(pattern) && pattern.replace(/[^*+?{|]/g, '').length <= 2;
  if (isQuick && performance.now() < scope.deadline) return new RegExp(pattern, 'u').test(text);
  return problemsWith({ pattern }, text, spot, scope).length === 0;
}

export const quotedForPattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

type Match = (given: never, actual: unknown, spot: Spot, scope: Scope) => Iterable<Mismatch>;

const unless = (holds: boolean, spot: Spot, actual: unknown, note: string, expected?: unknown): Mismatch[] =>
  holds ? [] : [{ ...spot, expected, actual, note }];

const MATCHERS: Record<Matcher, Match> = {
  $exact: (given: unknown, actual, spot, { variables }) => differences(variables.fill(given), actual, spot),
  $pattern(given: string, actual, spot, scope) {
    const pattern = scope.variables.text(given, quotedForPattern);
    const holds = typeof actual === 'string' && isFound(pattern, actual, spot, scope);
    return unless(holds, spot, actual, `does not match /${pattern}/`);
  },
  $schema(given: JsonObject, actual, spot, scope) {
    if (actual === undefined) return unless(false, spot, actual, 'is missing');
    return problemsWith(plain(scope.variables.fill(given)), plain(actual), spot, scope).flatMap(({ path, message }) =>
      unless(false, { ...spot, path: [...spot.path, ...path] }, at(actual, ...path), message),
    );
  },
  $contains(given: string | unknown[], actual, spot, scope) {
    if (typeof given === 'string') {
      const part = scope.variables.text(given);
      if (part === '') throw new StepFailure('$contains has no text to look for.', { place: spot.place });
      return unless(typeof actual === 'string' && actual.includes(part), spot, actual, 'lacks this text', part);
    }
    if (!Array.isArray(actual)) return unless(false, spot, actual, 'is no list');
    return given.flatMap((wanted, index) => {
      const there = { ...spot, place: [...spot.place, index] };
      const found = actual.some((item) => mismatches(wanted, item, there, scope).next().done);
      return unless(found, there, narrowed(actual, wanted), 'has no such item', scope.variables.fill(wanted));
    });
  },
  $length(given: number, actual, spot) {
    const length = typeof actual === 'string' ? [...actual].length : Array.isArray(actual) ? actual.length : undefined;
    const note = length === undefined ? 'is no list or text' : `has length ${length}, not ${given}`;
    return unless(sameScalar(length, given), spot, actual, note);
  },
  $absent: (_: true, actual, spot) => unless(actual === undefined, spot, actual, 'should be absent'),
};

const memberNamed = (key: string): string => key.replace(/^\$\$/, '$$');

/** The items with only the members that `like` speaks of, so that a diff shows no others. */
function narrowed(items: unknown[], like: unknown): unknown[] {
  const keys = Object.keys(isMap(like) ? like : {}).filter((key) => !Object.hasOwn(MATCHERS, key));
  const narrow = (item: unknown): unknown =>
    Object.fromEntries(keys.map(memberNamed).map((key) => [key, at(item, key)]));
  return items.map((item) => (keys.length > 0 && isMap(item) ? narrow(item) : item));
}

function* memberMismatches(expected: JsonObject, actual: unknown, spot: Spot, scope: Scope): Generator<Mismatch> {
  for (const [key, wanted] of Object.entries(expected)) {
    if (Object.hasOwn(MATCHERS, key)) {
      yield* MATCHERS[key as Matcher](wanted as never, actual, { ...spot, place: [...spot.place, key] }, scope);
    } else if (!isMap(actual)) return yield { ...spot, expected: scope.variables.fill(expected), actual };
    else {
      const name = memberNamed(key);
      const found = mismatches(wanted, at(actual, name), inside(spot, name, key), scope);
      const isUnparsed = name === 'json' && Object.hasOwn(actual, name) && actual.json === undefined;
      if (!isUnparsed) yield* found;
      else if (!found.next().done)
        yield* unless(false, inside(spot, name), actual.text, 'is missing: the text is no JSON');
    }
  }
}

function* mismatches(expected: unknown, actual: unknown, spot: Spot, scope: Scope): Generator<Mismatch> {
  if (isMap(expected)) yield* memberMismatches(expected, actual, spot, scope);
  else if (!Array.isArray(expected) || !Array.isArray(actual)) {
    yield* differences(scope.variables.fill(expected), actual, spot);
  } else if (expected.length === actual.length) {
    for (const [index, each] of expected.entries()) yield* mismatches(each, actual[index], inside(spot, index), scope);
  } else {
    const note = `has ${counted(actual.length, 'item')}, not ${expected.length}`;
    yield* unless(false, spot, narrowed(actual, expected[0]), note, scope.variables.fill(expected));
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
