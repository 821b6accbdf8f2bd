import { existsSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { expandTemplate, matchesTemplate, parseTemplate } from '#core/protocol/uri-template.ts';
import { runs } from '../runs.ts';

const PUBLIC_CASES = new URL('../../../../shared/data/uri-templates/', import.meta.url);

function casesOf(file) {
  const groups = JSON.parse(readFileSync(new URL(file, PUBLIC_CASES), 'utf8'), (_, value) => value ?? undefined);
  return Object.values(groups).flatMap(({ variables, testcases }) => testcases.map((row) => [...row, variables]));
}

describe.skipIf(!existsSync(PUBLIC_CASES))('the RFC 6570 cases (skipped without ../shared/data)', () => {
  test.each(['spec-examples.json', 'spec-examples-by-section.json'])('%s expand and match', (file) => {
    const cases = casesOf(file);
    expect(cases.length).toBeGreaterThan(50);
    for (const [template, expected, variables] of cases) {
      expect([expected].flat(), template).toContain(expandTemplate(template, variables));
      for (const uri of [expected].flat()) expect(matchesTemplate(template, uri), `${template} ${uri}`).toBe(true);
    }
  });

  test('the invalid ones are refused', () => {
    const cases = casesOf('negative-tests.json');
    expect(cases.length).toBeGreaterThan(20);
    for (const [template, , variables] of cases) {
      expect(() => expandTemplate(template, variables), template).toThrow(/Invalid URI template|must be text/);
    }
  });
});

test.each([
  ['kb://n/{k}', { k: 'a/b c' }, 'kb://n/a%2Fb%20c'],
  ['kb://n/{k}{?lang,max}', { k: '7' }, 'kb://n/7'],
  ['kb://n/{k}{?lang,max}', { k: '7', lang: '', max: undefined }, 'kb://n/7?lang='],
  ['kb://{k}', { k: '(a)*' }, 'kb://%28a%29%2A'],
  ['kb://{+k}', { k: '[1]' }, 'kb://[1]'],
  ['kb://{+k}', { k: 'a b%A %41' }, 'kb://a%20b%25A%20%41'],
  ['kb://{k:2}', { k: 'a🙂b' }, 'kb://a%F0%9F%99%82'],
  ['kb://x{?tags,map}', { tags: [], map: {} }, 'kb://x'],
  ['kb://x{;tags*}', { tags: ['', 'a'] }, 'kb://x;tags;tags=a'],
  ['kb://x{?a%20b}', { 'a%20b': '1' }, 'kb://x?a%20b=1'],
  ['kb://é/{constructor}{?toString}', {}, 'kb://%C3%A9/'],
])('%s with %j expands to %s', (template, values, uri) => {
  expect(expandTemplate(template, values)).toBe(uri);
});

test('variables come with their operator and modifier', () => {
  expect(parseTemplate('kb://{id:3}{/path*}{?a.b}')).toEqual({
    variables: [
      { name: 'id', explode: false, prefix: 3, operator: '' },
      { name: 'path', explode: true, operator: '/' },
      { name: 'a.b', explode: false, operator: '?' },
    ],
  });
});

test.each([
  ['kb://{id', 5, /never closed/],
  ['kb://{a{b}}', 5, /never closed/],
  ['kb://id}', 7, /no opening brace/],
  ['kb://{}', 6, /name is missing/],
  ['kb://{a,}', 8, /name is missing/],
  ['kb://{user-id}', 10, /"-" is not allowed/],
  ['kb://{a..b}', 7, /"\." is not allowed/],
  ['kb://{id:0}', 8, /modifier/],
  ['kb://a b/{id}', 6, /percent-encoded/],
  ['kb://100%/{id}', 8, /two hex digits/],
])('%s is invalid at %i', (template, position, error) => {
  expect(parseTemplate(template)).toEqual({ position, error: expect.stringMatching(error) });
  expect(() => expandTemplate(template, {})).toThrow(error);
  expect(matchesTemplate(template, template)).toBe(false);
});

test('a value that no URI can express is refused', () => {
  expect(() => expandTemplate('kb://{k}', { k: '\ud83d' })).toThrow(/surrogate/);
});

test.each([
  ['kb://n/{k}', 'kb://n/7', true],
  ['kb://n/{k}', 'kb://n/7/8', false],
  ['kb://n/{k}', 'kb://n', false],
  ['kb://n/{+k}', 'kb://n/7/8', true],
  ['kb://n{/k}', 'kb://n/7/8', false],
  ['kb://n{/k*}', 'kb://n/7/8', true],
  ['kb://{k}.png', 'kb://a.b.png', true],
  ['kb://{k}.png', 'kb://a.jpg', false],
  ['kb://find{?q,n}', 'kb://find', true],
  ['kb://find{?q,n}', 'kb://find?n=1', true],
  ['kb://find{?q,n}', 'kb://find?query=1', false],
  ['kb://find{?q,n}', 'kb://finder', false],
])('%s against %s is %s', (template, uri, expected) => {
  expect(matchesTemplate(template, uri)).toBe(expected);
});

test('input that would make a backtracking matcher run for ever is answered', () => {
  expect(matchesTemplate(`${'{+a}x'.repeat(30)}y`, 'x'.repeat(20_000))).toBe(false);
});

test('every expansion matches its template', () => {
  const text = fc.string({ unit: 'binary', maxLength: 5 });
  const value = fc.oneof(fc.constant(undefined), text, fc.string(), fc.array(text), fc.dictionary(text, text));
  const expression = fc
    .tuple(fc.constantFrom('', ...'+#./;?&'), fc.subarray(['a', 'ab*', 'c'], { minLength: 1 }))
    .map(([operator, specs]) => `{${operator}${specs}}`);
  const template = fc
    .array(fc.oneof(expression, fc.constantFrom('/', 'x', '?', 'é', '%20')))
    .map((all) => all.join(''));
  fc.assert(
    fc.property(template, fc.record({ a: value, ab: value, c: value }), (source, values) =>
      matchesTemplate(source, expandTemplate(source, values)),
    ),
    runs(500),
  );
});
