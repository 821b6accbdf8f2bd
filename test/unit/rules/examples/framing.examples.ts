import { FLAG } from '#core/protocol/frame.ts';
import { type Example, MODERN, type Script } from '../script.ts';

const PING = '{"jsonrpc":"2.0","id":"p","method":"ping"}';
const logOf = (data: string) =>
  `{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":${data}}}`;
const log = (data: string) => (s: Script) => s.line(logOf(data));
const lines = (text: string) => (s: Script) => text.split('\n').map((line) => s.line(line));
const pong = (members: object) => (s: Script) => s.ask('ping').line({ jsonrpc: '2.0', id: s.id, ...members });
const refused =
  (code: number, more = {}) =>
  (s: Script) =>
    s.ask('tools/call', { name: 'a' }).refuse(code, more);
const withMeta = (_meta: object) => (s: Script) => s.call('tools/list', {}, { tools: [], _meta });
const withIcon = (icon: object) => (s: Script) =>
  s.call('prompts/list', {}, { prompts: [{ name: 'a', icons: [icon] }] });
const modern = { revision: MODERN } as const;
const TRACE = '00-0af7651916cd43dd8448eb211c80319c-00f067aa0ba902b7-01';

export const examples: Record<string, Example> = {
  'framing/stdout-not-json': {
    fail: [
      lines('warming up'),
      lines('\x1b[32mINFO\x1b[0m ready'),
      lines('Content-Length: 42'),
      lines('{\n  port: 80\n}'),
      (s) => s.ask('ping').line(`{"jsonrpc":"2.0","id":${s.id},"result":{`),
    ],
    pass: [
      (s) => s.frame('in', 'stderr', 'warming up'),
      (s) => s.line('{"jsonrpc":"2.0","method":"x/y","params":{"a":"', FLAG.truncated),
      (s) => s.event({ type: 'stop', step: 'stdin' }).line('{"jsonrpc":"2.0","meth', FLAG.unterminated),
    ],
  },
  'framing/stdout-not-message': { fail: [lines('{"level":30,"method":"GET"}'), lines('42')], pass: lines(PING) },
  'framing/embedded-newline': {
    fail: (s) => lines(JSON.stringify(s.ask('tools/list').reply({ tools: ['a'] }), null, 2))(s),
    pass: log('"two\\nlines"'),
  },
  'framing/missing-delimiter': {
    fail: [lines(PING + PING), (s) => s.line(PING, FLAG.unterminated)],
    pass: lines(`${PING}\r`),
  },
  'framing/blank-line': { fail: lines(''), pass: lines(PING) },
  'framing/invalid-utf8': {
    fail: (s) => s.line(Buffer.from(logOf('"café"'), 'latin1')),
    pass: log('"café \ufffd"'),
  },
  'framing/bom': { fail: lines(`\ufeff${PING}`), pass: log('"\ufeff"') },
  'framing/duplicate-key': {
    fail: [log('{"":0,"":0}'), log('[{"a":1,"\\u0061":2}]')],
    pass: log('[{"a": "x:y", "b": {"a": 1e5}}, {"a": "\\":"}]'),
  },
  'framing/unsafe-number': {
    fail: [log('9007199254740993'), log('{"row":-1234567890123456789}')],
    pass: [log('9007199254740991'), log('[6.02e23, 0.12345678901234567890, "1234567890123456789"]')],
  },
  'framing/lone-surrogate': { fail: log('"cut \\ud83d"'), pass: log('"\\ud83d\\ude42"') },
  'jsonrpc/version': {
    fail: [pong({ jsonrpc: 2, result: {} }), pong({ jsonrpc: undefined, result: {} })],
    pass: pong({ result: {} }),
  },
  'jsonrpc/result-xor-error': {
    fail: [pong({ result: {}, error: null }), pong({})],
    pass: pong({ error: { code: 1, message: 'No' } }),
  },
  'jsonrpc/result-not-object': { fail: [pong({ result: null }), pong({ result: [] })], pass: pong({ result: {} }) },
  'jsonrpc/error-shape': {
    fail: [pong({ error: 'No' }), pong({ error: { code: '1', message: 'No' } }), pong({ error: { code: 1 } })],
    pass: pong({ error: { code: 0, message: '', data: null } }),
  },
  'jsonrpc/unknown-response-id': {
    fail: pong({ id: 99, result: {} }),
    pass: [
      pong({ id: null, error: { code: -32700, message: 'Parse error' } }),
      (s) => pong({ id: 99, result: {} })(s.send('{"id":99')),
    ],
  },
  'jsonrpc/id-altered': { fail: pong({ id: '2', result: {} }), pass: pong({ id: 2, result: {} }) },
  'jsonrpc/duplicate-response': {
    fail: (s) => s.call('ping', {}, {}).answer(),
    pass: (s) => s.ask('ping').send({ jsonrpc: '2.0', id: s.id, method: 'ping' }).answer().answer(),
  },
  'jsonrpc/no-response': {
    fail: (s) => s.ask('ping').event({ type: 'give-up', request: s.model.frames.length - 1, cause: 'Late' }),
    pass: (s) => s.ask('tasks/result').event({ type: 'give-up', request: s.model.frames.length - 1, cause: 'Late' }),
  },
  'jsonrpc/response-to-notification': {
    fail: [
      (s) => s.line({ jsonrpc: '2.0', id: null, error: { code: -32601, message: 'No' } }),
      (s) => s.ask('tools/list').line({ jsonrpc: '2.0', id: null, result: {} }).answer({ tools: [] }),
    ],
    pass: (s) => s.wait(60_000).line({ jsonrpc: '2.0', id: null, error: { code: -32600, message: 'No' } }),
  },
  'jsonrpc/notification-with-id': {
    fail: (s) => s.serverAsks('notifications/tools/list_changed', undefined, null),
    pass: (s) => s.notify('tools/list_changed'),
  },
  'jsonrpc/request-id-invalid': {
    fail: (s) => s.serverAsks('ping', {}, 1.5),
    pass: (s) => s.serverAsks('ping', {}, 0),
  },
  'jsonrpc/request-id-reused': {
    fail: (s) => s.serverAsks('ping').serverAsks('ping'),
    pass: (s) => s.serverAsks('ping', {}, 1).serverAsks('ping', {}, '1'),
  },
  'jsonrpc/params-not-object': {
    fail: (s) => s.notify('message', ['hello']),
    pass: (s) => s.notify('tools/list_changed'),
  },
  'jsonrpc/extra-member': { fail: pong({ result: {}, took: 3 }), pass: pong({ result: { took: 3 } }) },
  'jsonrpc/batch-sent': {
    fail: lines(`[${PING}]`),
    pass: (s) => s.reopen({ protocolVersion: '2025-03-26' }).line(`[${PING}]`),
  },
  'jsonrpc/result-type-missing': {
    ...modern,
    fail: (s) => s.call('tools/list', {}, { tools: [], resultType: undefined }),
    pass: (s) => s.call('tools/list', {}, { tools: [] }),
  },
  'jsonrpc/result-type-unknown': {
    ...modern,
    fail: (s) => s.call('tools/call', { name: 'a' }, { resultType: 'task' }),
    pass: (s) =>
      s
        .reopen({ capabilities: { extensions: { 'io.modelcontextprotocol/tasks': {} } } })
        .call('tools/call', { name: 'a' }, { resultType: 'task', taskId: 'a' }),
  },
  'jsonrpc/server-request': { ...modern, fail: lines(PING), pass: (s) => s.notify('custom') },
  'jsonrpc/schema-violation': { fail: pong({ result: { _meta: [] } }), pass: pong({ result: { _meta: {} } }) },
  'jsonrpc/retired-error-code': { ...modern, fail: [refused(-32002), refused(-32042)], pass: refused(-32602) },
  'jsonrpc/reserved-error-code': { ...modern, fail: refused(-32050), pass: refused(-32020) },
  'jsonrpc/legacy-error-code': { ...modern, fail: refused(-32000), pass: refused(-31999) },
  'jsonrpc/custom-code-in-reserved-range': { ...modern, fail: refused(-32500), pass: refused(-32603) },
  'jsonrpc/error-shows-internals': {
    fail: [
      refused(-32603, { message: 'java.lang.IllegalStateException: no' }),
      refused(-32602, { message: 'Error invoking resource method: read in com.example.Desk. /nCause: no' }),
      refused(-32603, { data: { stack: 'Error: no\n    at read (/srv/desk.js:10:5)' } }),
      (s) =>
        s.call(
          'tools/call',
          { name: 'a' },
          { isError: true, content: [{ type: 'text', text: 'Traceback (most recent call last):' }] },
        ),
    ],
    pass: [
      refused(-32602, { message: 'No ticket at desk.example.com. Try T-2.' }),
      (s) =>
        s.ask('resources/read', { uri: 'doc://java.util.List' }).refuse(-32002, { message: 'No doc://java.util.List' }),
    ],
  },
  'discover/missing-capability-shape': {
    ...modern,
    fail: refused(-32021),
    pass: refused(-32021, { data: { requiredCapabilities: { elicitation: {} } } }),
  },
  'meta/key-syntax': {
    fail: [withMeta({ _private: 1 }), withMeta({ '1com/a': 1 }), withMeta({ 'a/b/c': 1 })],
    pass: withMeta({ 'com.example/a_b.c': 1, 'ui/': 1, fastmcp: 1 }),
  },
  'meta/reserved-prefix': {
    fail: withMeta({ 'dev.mcp/a': 1 }),
    pass: withMeta({ 'com.example.mcp/a': 1, 'io.modelcontextprotocol/ui': 1 }),
  },
  'meta/trace-context': {
    ...modern,
    fail: [withMeta({ traceparent: TRACE.toUpperCase() }), withMeta({ baggage: 'alice' })],
    pass: withMeta({ traceparent: TRACE, tracestate: 'a=1, b=2', baggage: 'user=alice;p' }),
  },
  'icons/shape': {
    fail: [withIcon({}), withIcon({ src: 'data:,', sizes: '48x48' })],
    pass: withIcon({ src: 'data:,', sizes: ['any'] }),
  },
  'icons/unsafe-scheme': {
    fail: withIcon({ src: 'file:///a.png' }),
    pass: withIcon({ src: 'https://desk.test/a.png' }),
  },
};
