import { expect, test } from 'vitest';
import { validate } from '#core/analysis/schema/validate.ts';
import { formatPath } from '#core/base/json/value.ts';

const told = (schema: unknown, value: unknown, options?: { formats: boolean }) =>
  validate(schema, value, options).problems.map(({ path, message }) => `${formatPath(path)} ${message}`);

test('each problem is told once, at its place', () => {
  const schema = {
    type: 'object',
    required: ['id'],
    additionalProperties: false,
    properties: {
      'a/b c': { type: 'array', items: { $ref: '#/$defs/count' } },
      note: { anyOf: [{ type: 'string', minLength: 2 }, { type: 'null' }] },
      either: { anyOf: [{ type: 'string' }, { type: 'null' }] },
      colour: { enum: ['red', 'blue'] },
    },
    $defs: { count: { type: 'integer', minimum: 0 } },
  };
  expect(told(schema, { 'a/b c': [1, 'x', -1], note: 'a', either: 1, colour: 'green', extra: 1 })).toEqual([
    'id is missing',
    '["a/b c"][1] has type "string", but must be "integer"',
    '["a/b c"][2] is less than 0',
    'note is too short (1 < 2)',
    'either matches none of its choices',
    'colour must be one of ["red","blue"]',
    'extra is not allowed',
  ]);
});

test('the dialect is 2020-12 unless the schema names another', () => {
  const beside = { $ref: '#/definitions/any', type: 'string', definitions: { any: {} } };
  expect(told(beside, 1)).toHaveLength(1);
  expect(told({ ...beside, $schema: 'http://json-schema.org/draft-07/schema#' }, 1)).toEqual([]);
  expect(told({ $schema: 'http://json-schema.org/draft-06/schema#', type: 'string' }, 1)).toHaveLength(1);
  expect(told({ $schema: 'https://json-schema.org/draft-07/schema', type: 'string' }, 1)).toHaveLength(1);
  expect(validate({ $schema: 'urn:mine' }, 1).unchecked).toContain('not supported');
});

test('a format is a condition only when asked for', () => {
  expect(told({ format: 'email' }, 'x')).toEqual([]);
  expect(told({ format: 'email' }, 'x', { formats: true })).toEqual([' does not match format "email"']);
});

const doubling = Object.fromEntries(
  Array.from({ length: 60 }, (_, n) => [n, n === 59 ? {} : { allOf: Array(2).fill({ $ref: `#/$defs/${n + 1}` }) }]),
);

test.each([
  ['a backtracking pattern', { pattern: '^(a+)+$' }, 'took more than'],
  ['references that double', { $ref: '#/$defs/0', $defs: doubling }, 'took more than'],
  ['a reference to itself', { $ref: '#' }, 'without end'],
  ['a reference to the network', { $ref: 'https://schemas.invalid/a.json' }, 'fetches no schema'],
  ['a pattern that is none', { pattern: '(' }, 'is invalid'],
])('%s leaves the value unchecked, and says why', (_, schema, why) => {
  expect(validate(JSON.parse(JSON.stringify(schema)), `${'a'.repeat(60)}!`)).toMatchObject({
    problems: [],
    unchecked: expect.stringContaining(why),
  });
  expect(told({ type: 'string' }, 1)).toHaveLength(1);
});
