import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseExact, stringifyExact } from '#core/base/json/exact.ts';
import { indentJson } from '#core/base/json/indent.ts';
import { nestsDeeperThan, sourceAt } from '#core/base/json/scan.ts';
import { toBytes, toText } from '#core/base/utf8.ts';
import { runs } from '../runs.ts';

const awkward = fc.string({ unit: fc.constantFrom('"', '\\', '[', '}', ',', 'é', 'x'.repeat(31)), maxLength: 12 });
const json = fc.oneof(fc.jsonValue(), fc.dictionary(awkward, fc.array(fc.oneof(awkward, fc.jsonValue()))));

test('indenting agrees with JSON.stringify', () => {
  fc.assert(
    fc.property(json, fc.constantFrom(0, 2), fc.constantFrom(0, 1), (value, width, given) => {
      expect(toText(indentJson(toBytes(JSON.stringify(value, null, given)), width))).toBe(
        JSON.stringify(value, null, width),
      );
    }),
    runs(300),
  );
});

test('the source of each member is found', () => {
  fc.assert(
    fc.property(fc.dictionary(awkward, json), (object) => {
      const bytes = toBytes(JSON.stringify([0, object], null, 1));
      for (const [key, value] of Object.entries(object)) {
        expect(toText(indentJson(sourceAt(bytes, [1, key]) as Uint8Array, 0))).toBe(JSON.stringify(value));
      }
    }),
    runs(200),
  );
});

test('brackets inside strings are no nesting', () => {
  expect(nestsDeeperThan(toBytes('[["[[[[\\"[[["]]'), 2)).toBe(false);
  expect(nestsDeeperThan(toBytes('[[[1]]]'), 2)).toBe(true);
});

test('numbers keep their digits through parsing and printing', () => {
  const text = '{"big":9007199254740993,"zeros":1.10,"huge":1e400,"plain":7}';
  expect(stringifyExact(parseExact(text))).toBe(text);
});
