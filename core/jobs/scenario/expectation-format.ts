import { z } from 'zod';
import { messageOf } from '#core/base/display.ts';
import { isObject, type JsonPath } from '#core/base/json/value.ts';
import { expand, IN_STEPS } from '#core/config/references.ts';

/** A zod check that fails with the message that `examine` throws. */
export const passes = <Value>(examine: (value: Value) => unknown): z.core.$ZodCheck<Value> =>
  z.check<Value>(({ value, issues }) => {
    try {
      examine(value);
    } catch (error) {
      issues.push({ code: 'custom', input: value, message: messageOf(error) });
    }
  });

const CHECKS_NOTHING = 'is empty, so it would check nothing';

export const nonEmpty = <Schema extends z.ZodType<object>>(schema: Schema, advice = ''): Schema =>
  schema
    .refine((given) => Object.keys(given).length > 0, { error: CHECKS_NOTHING + advice, when: hasNoIssues })
    .meta({ minProperties: 1 });

const hasNoIssues = ({ issues }: z.core.ParsePayload): boolean => issues.length === 0;

const words = (list: string): string[] => list.split(/\s+/);
const SCHEMA_MAPS = words('properties patternProperties dependentSchemas $defs definitions');
const SUBSCHEMAS = words(`items prefixItems additionalItems unevaluatedItems contains additionalProperties if then else
  unevaluatedProperties propertyNames not allOf anyOf oneOf`);
const KEYWORDS = new Set([
  ...SCHEMA_MAPS,
  ...SUBSCHEMAS,
  ...words(`$schema $id $ref $anchor $comment type enum const multipleOf minimum maximum exclusiveMinimum
    exclusiveMaximum minLength maxLength pattern format minItems maxItems uniqueItems minContains maxContains required
    minProperties maxProperties dependentRequired dependencies title description default examples deprecated`),
]);

/** JSON Schema ignores a keyword that it does not know, so a misspelt one would check nothing. */
function* unknownKeywords(schema: unknown, path: JsonPath = []): Generator<{ path: JsonPath; key: string }> {
  if (Array.isArray(schema)) for (const [at, each] of schema.entries()) yield* unknownKeywords(each, [...path, at]);
  for (const [key, value] of Object.entries(isObject(schema) ? schema : {})) {
    if (!KEYWORDS.has(key)) yield { path, key };
    else if (SUBSCHEMAS.includes(key)) yield* unknownKeywords(value, [...path, key]);
    else if (SCHEMA_MAPS.includes(key) && isObject(value)) {
      for (const [name, each] of Object.entries(value)) yield* unknownKeywords(each, [...path, key, name]);
    }
  }
}

/** `known` is for the "Did you mean" of problems.ts. */
const unknownKeysIssue = (keys: string[], known: string[], input: unknown, path: JsonPath = []): never =>
  ({ code: 'unrecognized_keys', keys, known, input, path: [...path] }) as never;

const inlineSchema = nonEmpty(z.record(z.string(), z.unknown())).check(({ value, issues }) => {
  for (const { path, key } of unknownKeywords(value)) issues.push(unknownKeysIssue([key], [...KEYWORDS], value, path));
});

const compiles = passes((pattern: string) => {
  const filled = expand(pattern, () => 'x', IN_STEPS);
  try {
    new RegExp(filled, 'u');
  } catch (error) {
    throw new Error(`is no regular expression (${messageOf(error).split(': ').at(-1)})`);
  }
});

export const expectation: z.ZodType = z
  .lazy(() => z.union([z.string(), z.number(), z.boolean(), z.null(), z.array(expectation), nestedMembers]))
  .meta({ id: 'expectation' });

const digest = z.string().regex(/^[\da-fA-F]{64}$/, 'must be 64 hex digits');

const MATCHERS = {
  $exact: z.unknown().describe('Equal to this value, with no further members.'),
  $pattern: z.string().min(1, CHECKS_NOTHING).check(compiles).describe('Text in which this expression is found.'),
  $schema: inlineSchema.describe('Valid against this JSON Schema.'),
  $contains: z
    .union([z.string().min(1, CHECKS_NOTHING), z.array(expectation).min(1, CHECKS_NOTHING)], 'must be text or a list')
    .describe('Text that holds this text, or a list that has a match for each of these, in any order.'),
  $length: z.int().nonnegative().describe('The length of a list or text.'),
  $sha256: z
    .union([digest, z.strictObject({ digest, ignore: z.string().min(1).check(compiles) })], 'must be 64 hex digits')
    .describe('The SHA-256 of a text, or of other values as compact JSON, without what the pattern "ignore" finds.'),
  $absent: z.literal(true).describe('There is no such member.'),
};

export type Matcher = keyof typeof MATCHERS;

/** A member whose own name starts with $ is written with $$. */
const MEMBER_NAME = `^(?:[^$]|\\$\\$|$|\\$(?:${Object.keys(MATCHERS).join('|').replaceAll('$', '')})$)`;

/** Matchers and the members of an object, besides those of `shape`. */
export const anyMembers = (shape: z.ZodRawShape, advice?: string): z.ZodType<Record<string, unknown>> =>
  nonEmpty(z.object(MATCHERS).partial().extend(shape).catchall(expectation), advice)
    .check(({ value, issues }) => {
      const keys = Object.keys(value).filter((key) => !new RegExp(MEMBER_NAME).test(key));
      if (keys.length > 0) issues.push(unknownKeysIssue(keys, Object.keys(MATCHERS), value));
    })
    .meta({ minProperties: 1, propertyNames: { pattern: MEMBER_NAME } });

const nestedMembers = anyMembers({}, '. For an object with no members, write { $exact: {} }');
