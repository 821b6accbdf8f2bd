import { posix, win32 } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isBase64 } from '#core/content/base64.ts';
import { suggestFileName } from '#core/content/file-name.ts';
import { bytesOf, decodeItem } from '#core/content/item.ts';
import { runs } from '../runs.ts';

describe('decodeItem', () => {
  test.each([
    [{ uri: 'a://b', text: 'hi' }, 'text'],
    [{ uri: 'a://b', blob: 'aGk=' }, 'blob'],
    [{ type: 'text', text: 'hi' }, 'text'],
    [{ type: 'image', data: 'aGk=', mimeType: 'image/png' }, 'data'],
    [{ type: 'resource', resource: { uri: 'a://b', blob: 'aGk=' } }, 'blob'],
  ])('reads %j', (item, field) => {
    const decoded = decodeItem(item);
    expect(Buffer.from(bytesOf(decoded)).toString()).toBe('hi');
    expect(decoded.field).toBe(field);
    expect(decoded.problem).toBeUndefined();
  });

  test.each(['Hello there!', 'not_found', '{"a":1}', 'hello'])('keeps the plain text %j found in blob', (blob) => {
    expect(decodeItem({ mimeType: 'text/plain', blob })).toMatchObject({ text: blob, problem: { kind: 'not-base64' } });
  });

  test.each([
    ['data:image/png;base64,+/8=', 'data: prefix'],
    ['-_8=', 'URL-safe'],
    ['+/\r\n8=\n', 'line breaks'],
    ['+/8', 'not padded'],
  ])('decodes %j and says how it departs', (blob, reason) => {
    const { bytes, problem } = decodeItem({ mimeType: 'image/png', blob });
    expect([...bytes]).toEqual([0xfb, 0xff]);
    expect(problem.message).toContain(reason);
  });

  test('flags two bodies, and none', () => {
    expect(decodeItem({ text: 'a', blob: 'Yg==' })).toMatchObject({ text: 'a', problem: { kind: 'text-and-blob' } });
    for (const item of [{}, null, 'text', { text: 7 }, { type: 'image', text: 'a' }]) {
      expect(decodeItem(item).problem.kind).toBe('no-body');
    }
  });
});

test('isBase64 agrees with the grammar, and takes 8 MiB', () => {
  const grammar = /^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;
  const texts = fc.string({ unit: fc.constantFrom(...'AAAzz9+/==-\nŁ'), maxLength: 8 });
  fc.assert(
    fc.property(texts, (text) => isBase64(text) === grammar.test(text)),
    runs(3000),
  );
  const large = Buffer.alloc(8 << 20, 7).toString('base64');
  expect([isBase64(large), isBase64(`${large.slice(0, -4)}!!!!`)]).toEqual([true, false]);
});

describe('suggestFileName', () => {
  test.each([
    ['desk://tickets/T-2', 'application/json; charset=utf-8', 'T-2.json'],
    ['file:///docs/Zo%C3%AB%20notes.md?v=2', 'text/plain', 'Zoë notes.md'],
    ['a://b/..%2F..%2F.profile', undefined, 'profile'],
    ['a://b/NUL.txt', undefined, '_NUL.txt'],
    ['a://b/..', 'image/png', 'content.png'],
    [undefined, 'a/../../b', 'content.b'],
  ])('%s', (uri, type, name) => expect(suggestFileName(uri, type)).toBe(name));

  test('never leaves the folder', () => {
    const parts = fc.array(
      fc.constantFrom('..', '.', '/', '\\', '%2F', '%5C', '%2e', 'C:', '%00', '%', ' ', '~', 'a', '\u202e'),
    );
    const staysPut = (uri, type) => {
      const name = suggestFileName(uri.join(''), type.join(''));
      expect(posix.dirname(posix.resolve('/chosen', name))).toBe('/chosen');
      expect(win32.dirname(win32.resolve('D:\\chosen', name))).toBe('D:\\chosen');
      expect(name).toMatch(/^\w[\w .]*$/);
    };
    fc.assert(fc.property(parts, parts, staysPut), runs(1000));
  });
});
