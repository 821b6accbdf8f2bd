import { type Example, MODERN, type Script } from '../script.ts';

const URI = 'desk://a';
const PNG = 'iVBORw0KGgoAAAAN';
const list =
  (...entries: object[]) =>
  (s: Script) =>
    s.call('resources/list', {}, { resources: entries.map((entry) => ({ uri: URI, name: 'a', ...entry })) });
const templates =
  (...entries: object[]) =>
  (s: Script) =>
    s.call(
      'resources/templates/list',
      {},
      { resourceTemplates: entries.map((entry) => ({ uriTemplate: 'desk://t/{id}', name: 't', ...entry })) },
    );
const read =
  (item: object, uri = URI) =>
  (s: Script) =>
    s.call('resources/read', { uri }, { contents: [{ uri: URI, ...item }] });
const both =
  (...plays: ((s: Script) => unknown)[]) =>
  (s: Script) =>
    plays.map((play) => play(s));
const blob = (text: string, mimeType = 'application/octet-stream') => read({ blob: text, mimeType });
const page =
  (cursor: string | undefined, nextCursor: unknown, names: string[], more = {}) =>
  (s: Script) =>
    s.call(
      'resources/list',
      { cursor },
      { resources: names.map((name) => ({ uri: `desk://${name}`, name })), nextCursor, ...more },
    );
const modern = { revision: MODERN } as const;

export const examples: Record<string, Example> = {
  'resources/list-unimplemented': {
    fail: (s) => s.ask('resources/list').refuse(-32601),
    pass: (s) => s.reopen({ capabilities: {} }).ask('resources/list').refuse(-32601),
  },
  'resources/templates-unimplemented': {
    fail: (s) => s.ask('resources/templates/list').refuse(-32601),
    pass: templates(),
  },
  'resources/list-shape': {
    fail: [
      (s) => s.call('resources/list', {}, {}),
      (s) => s.call('resources/templates/list', {}, { resourceTemplates: null }),
    ],
    pass: list(),
  },
  'resources/entry-invalid': {
    fail: [list({ name: undefined }), list({ uri: 7 }), list({ title: null })],
    pass: list({ extra: null }),
  },
  'resources/uri-invalid': {
    fail: [
      'notes.txt',
      'desk://a b',
      'desk://a/é',
      'desk://a/100%',
      'file:///C:\\a',
      'desk://a:b/c',
      'desk://a/[1]',
    ].map((uri) => list({ uri })),
    pass: ['urn:isbn:1', 'file:///C:/a%20b', 'db://u:p@[::1]:5432/t?q=1#f', 'x:', 'desk://a/[redacted:KEY]'].map(
      (uri) => list({ uri }),
    ),
  },
  'resources/uri-duplicate': { fail: [list({}, {}), templates({}, {})], pass: both(list({}), list({})) },
  'resources/template-in-list': {
    also: ['resources/uri-invalid'],
    fail: list({ uri: 'desk://{id}' }),
    pass: list({ uri: 'desk://%7Bid%7D' }),
  },
  'resources/template-entry-invalid': { fail: templates({ uriTemplate: undefined, uri: URI }), pass: templates({}) },
  'resources/template-syntax': {
    fail: ['desk://{id', 'desk://{}', 'desk://{ticket-id}'].map((uriTemplate) => templates({ uriTemplate })),
    pass: templates({ uriTemplate: 'desk://{+path}{?a.b,c*,d:3}' }),
  },
  'resources/template-no-variables': { fail: templates({ uriTemplate: 'desk://t/:id' }), pass: templates({}) },
  'resources/uri-shadows-template': {
    fail: [
      both(list({ uri: 'desk://t/open' }), templates({})),
      both(
        templates({ mimeType: 'application/json' }),
        list({ uri: 'desk://t/T-1' }, { uri: 'desk://t/help', mimeType: 'text/plain' }),
      ),
    ],
    pass: [
      both(list({ uri: 'desk://t/T-1' }), templates({})),
      both(list({ uri: 'desk://t/red' }, { uri: 'desk://t/blue' }), templates({})),
    ],
  },
  'resources/templates-only': {
    fail: both(list(), templates({})),
    pass: [both(list({}), templates({})), both(list(), templates())],
  },
  'resources/mime-malformed': {
    fail: [list({ mimeType: 'json' }), read({ text: '', mimeType: 'text' })],
    pass: [list({ mimeType: 'inode/directory' }), list({ mimeType: 'text/html;profile=mcp-app' })],
  },
  'resources/size-not-integer': { fail: list({ size: '12' }), pass: list({ size: 0 }) },
  'resources/annotations-invalid': {
    fail: [list({ annotations: { priority: 5 } }), list({ annotations: { audience: ['model'] } })],
    pass: list({ annotations: { priority: 1, audience: ['user'] } }),
  },
  'resources/last-modified-format': {
    fail: list({ annotations: { lastModified: 'Tue, 14 Jan 2025' } }),
    pass: ['2025-01-12T15:00:58Z', '2025-01-12T15:00:58.123456+01:00', '2025-01-12'].map((lastModified) =>
      list({ annotations: { lastModified } }),
    ),
  },
  'resources/https-scheme': { fail: list({ uri: 'https://desk.test/a' }), pass: list({}) },
  'resources/contents-shape': {
    fail: [(s) => s.call('resources/read', { uri: URI }, { text: 'a' }), read({ uri: undefined, text: 'a' })],
    pass: read({ text: '' }),
  },
  'resources/contents-no-body': { fail: [read({}), read({ text: { a: 1 } })], pass: blob('') },
  'resources/contents-text-and-blob': {
    fail: read({ text: 'a', blob: 'YQ==', mimeType: 'text/plain' }),
    pass: read({ text: 'a' }),
  },
  'resources/blob-not-base64': {
    fail: [
      'encoded: false',
      'data:text/plain;base64,YQ==',
      'a-_b',
      'YQ',
      `${'A'.repeat(2 ** 19 - 2)}==AAAA`,
      `${'A'.repeat(2 ** 21)}AA!A`,
    ].map((text) => blob(text)),
    pass: [blob('AAEC/w=='), blob(`${'A'.repeat(2 ** 21)}YQ==`)],
  },
  'resources/binary-as-text': {
    fail: [read({ text: 'a\0b' }), read({ text: PNG, mimeType: 'image/png' }), read({ text: '\ufffdx'.repeat(9) })],
    pass: [
      read({ text: '<svg/>', mimeType: 'image/svg+xml' }),
      read({ text: 'caf\ufffd', mimeType: 'application/octet-stream' }),
    ],
  },
  'resources/contents-uri-unrelated': {
    fail: [read({ text: '' }, 'desk://b'), read({ uri: 'desk://ab', text: '' })],
    pass: [
      read({ uri: 'desk://a/1', text: '' }),
      read({ text: '' }, 'desk://a/?lang=en'),
      read({ uri: 'desk://%61', text: '' }),
    ],
  },
  'resources/mime-missing': { fail: read({ blob: 'YQ==' }), pass: read({ text: 'a' }) },
  'resources/mime-mismatch': {
    fail: [
      both(list({ mimeType: 'text/csv' }), read({ text: '', mimeType: 'text/plain' })),
      read({ text: "{'a': 1}", mimeType: 'application/json' }),
      blob(PNG, 'image/jpeg'),
    ],
    pass: [
      both(list({ mimeType: 'text/plain' }), read({ text: '', mimeType: 'Text/Plain; charset=utf-8' })),
      read({ text: '{"a": [1]}', mimeType: 'application/ld+json' }),
      blob(PNG, 'image/png'),
    ],
  },
  'resources/size-mismatch': {
    fail: [list({ size: -1 }), both(list({ size: 1 }), read({ text: 'é' })), both(list({ size: 4 }), blob('YQ=='))],
    pass: [
      both(list({ size: 2 }), read({ text: 'é' }), read({ text: 'changed' })),
      both(list({ size: 1 }), blob('YQ==')),
    ],
  },
  'pagination/cursor-type': {
    fail: [page(undefined, null, ['a']), page(undefined, 2, ['a'])],
    pass: page(undefined, '2', ['a']),
  },
  'pagination/empty-cursor': { fail: page(undefined, '', ['a']), pass: page(undefined, undefined, ['a']) },
  'pagination/loop': {
    fail: both(page(undefined, 'p', ['a']), page('p', 'p', ['a'])),
    pass: both(page(undefined, 'p', ['a']), page('p', 'p', ['b'])),
  },
  'pagination/duplicate-across-pages': {
    fail: both(page(undefined, 'p', ['a', 'b']), page('p', undefined, ['b', 'c'])),
    pass: both(page(undefined, 'p', ['a']), page('p', 'q', ['b']), page('p', 'q', ['b'])),
  },
  'pagination/empty-pages': {
    fail: both(page(undefined, '1', []), page('1', '2', []), page('2', '3', [])),
    pass: both(page(undefined, '1', []), page('1', '2', []), page('2', undefined, [])),
  },
  'caching/hints-missing': {
    ...modern,
    fail: page(undefined, undefined, [], { ttlMs: undefined }),
    pass: (s) => s.call('tools/call', { name: 'a' }, { content: [] }),
  },
  'caching/ttl-invalid': { ...modern, fail: page(undefined, undefined, [], { ttlMs: -1 }), pass: list() },
  'caching/scope-invalid': { ...modern, fail: page(undefined, undefined, [], { cacheScope: 'user' }), pass: list() },
  'caching/scope-differs-across-pages': {
    ...modern,
    fail: both(page(undefined, 'p', ['a']), page('p', undefined, ['b'], { cacheScope: 'public' })),
    pass: both(page(undefined, 'p', ['a']), page('p', undefined, ['b'], { ttlMs: 5 })),
  },
  'caching/hints-on-interim': {
    ...modern,
    fail: (s) => s.call('resources/read', { uri: URI }, { resultType: 'input_required', requestState: 'a', ttlMs: 0 }),
    pass: (s) => s.call('resources/read', { uri: URI }, { resultType: 'input_required', requestState: 'a' }),
  },
  'caching/public-behind-auth': {
    ...modern,
    transport: 'http',
    fail: (s) =>
      Object.assign(s, { headers: { Authorization: 'Bearer a' } }).call(
        'resources/read',
        { uri: URI },
        { contents: [], cacheScope: 'public', ttlMs: 5 },
      ),
    pass: (s) => s.call('resources/read', { uri: URI }, { contents: [], cacheScope: 'public', ttlMs: 5 }),
  },
};
