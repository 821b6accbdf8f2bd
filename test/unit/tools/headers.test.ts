import { expect, test } from 'vitest';
import { parseExact } from '#core/base/json/exact.ts';
import { headerAnnotations, paramHeaders } from '#core/protocol/tool-headers.ts';

const marked = (name: unknown, type: unknown = 'string') => ({ type, 'x-mcp-header': name });

test('values are mirrored from their exact path, and null or absent ones are left out', () => {
  const annotations = headerAnnotations({
    properties: {
      where: { properties: { region: marked('Region') } },
      row: marked('Row', 'integer'),
      dry: marked('Dry', 'boolean'),
      word: marked('Word'),
      none: marked('None', ['string', 'null']),
      absent: marked('Absent'),
      'x-mcp-header': { type: 'string', default: { 'x-mcp-header': '' } },
    },
  });
  expect(annotations.problems).toEqual([]);
  const args = parseExact('{"where":{"region":" é"},"row":9007199254740993,"dry":false,"word":"null","none":null}');
  expect(paramHeaders(annotations, args)).toEqual({
    'Mcp-Param-Region': '=?base64?IMOp?=',
    'Mcp-Param-Row': '9007199254740993',
    'Mcp-Param-Dry': 'false',
    'Mcp-Param-Word': 'null',
  });
});

test.each([
  [{ properties: { a: marked('') } }, 'valid name'],
  [{ properties: { a: marked('A\r\nB') } }, 'valid name'],
  [{ properties: { a: marked('A', 'number') } }, 'not a string'],
  [{ properties: { a: marked('A'), b: marked('a') } }, 'twice'],
  [{ properties: { a: { items: marked('A') } } }, 'reached through'],
  [{ anyOf: [{ properties: { a: marked('A') } }] }, 'reached through'],
  [{ $defs: { a: marked('A') } }, 'reached through'],
  [marked('A'), 'reached through'],
])('%j is invalid', (schema, why) => {
  expect(headerAnnotations(schema).problems).toMatchObject([{ message: expect.stringContaining(why) }]);
});
