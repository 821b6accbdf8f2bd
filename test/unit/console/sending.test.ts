import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { toText } from '#core/base/utf8.ts';
import { FLAG } from '#core/protocol/frame.ts';
import { bytesOfRawText, rawTextOf } from '#electron/engine/console/raw-text.ts';
import { scripted } from '#test/servers/script.ts';
import { JSON_TYPE, scriptedHttp } from '#test/servers/scripted-http.ts';
import { DEMO, MODERN_DESK, nodeServer, startHttp } from '#test/servers/start.ts';
import { runs } from '../runs.ts';
import { scratch } from '../scratch.ts';
import { openTab } from './engine.ts';

vi.setConfig({ testTimeout: 30_000 });

const PING = '{"jsonrpc":"2.0","id":"p","method":"ping"}';

test('raw text stands for any bytes, and JSON for itself', () => {
  const piece = fc.oneof(fc.constantFrom('\\', 'x', '41', '\n', '\r', '\ufeff', 'é'), fc.string({ unit: 'binary' }));
  const anyBytes = fc.oneof(
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    fc.array(piece).map((pieces) => Buffer.from(pieces.join(''))),
  );
  fc.assert(
    fc.property(anyBytes, (bytes) => bytesOfRawText(rawTextOf(bytes)).equals(bytes)),
    runs(2000),
  );
  const json = JSON.stringify({ path: 'C:\\x64\\new', text: 'a\nb' });
  expect(bytesOfRawText(json).toString()).toBe(json);
});

describe('over stdio', () => {
  test('the server gets the bytes of the preview, and only what is irregular is flagged', async () => {
    const file = join(scratch(), 'stdin');
    writeFileSync(file, '');
    const copy = `process.stdin.pipe(require('fs').createWriteStream(${JSON.stringify(file)}))`;
    const { preview, send, trace } = await openTab({ ...nodeServer('-e', copy), manual: true });
    const big = '{"jsonrpc":"2.0","id":9007199254740993,"method":"x/y","params":{"n":1.10,"n":1e400}}';
    const cases = [
      [{ text: big.replaceAll(',', ' ,\n ') }, `${big}\n`, 0],
      [{ form: 'raw', text: ` ${PING}` }, ` ${PING}\n`, 0],
      [{ form: 'raw', text: '' }, '\n', FLAG.irregular],
      [
        { form: 'raw', text: '{"jsonrpc":"2.0","method":"\\xff/"}' },
        '{"jsonrpc":"2.0","method":"\xff/"}\n',
        FLAG.irregular,
      ],
      [{ form: 'raw', text: 'a\nb', terminated: false }, 'a\nb', FLAG.irregular | FLAG.unterminated],
    ];
    for (const [draft, bytes, flags] of cases) {
      expect(bytesOfRawText((await preview(draft)).text).toString('latin1')).toBe(bytes);
      expect(trace.model.frames.flags.get(await send(draft))).toBe(flags);
    }
    await expect.poll(() => readFileSync(file, 'latin1')).toBe(cases.map(([, bytes]) => bytes).join(''));
    await expect(preview({ text: '{\n "a": }' })).rejects.toThrow(/Line 2, column 7.*choose Raw/);
  });

  test('a used id is replaced by the one that the preview shows, unless it is to be kept', async () => {
    const { preview, send, settled, trace, connection, calls, tab } = await openTab(scripted(() => {}));
    const first = await send({ text: PING });
    await settled(first);
    const draft = await calls.draftOfFrame({ tab, frame: first });
    const shown = await preview(draft);
    await connection.request('ping');
    const again = await send(draft);
    expect(`${toText(trace.bytes(again))}\n`).toBe(shown.text);
    expect(trace.message(again).id).toEqual(expect.any(Number));
    expect((await settled(again)).exchange?.state).toBe('ok');
    expect(trace.message(await send({ ...draft, freshId: false })).id).toBe('p');
    const tracked = trace.message(
      await send({ text: PING.replace('}', ',"params":{"_meta":{"progressToken":"p"}}}') }),
    );
    expect([tracked.id, tracked.params._meta.progressToken]).toEqual([expect.any(Number), tracked.id]);
  });

  test('the rules judge the reply to a handshake sent by hand', async () => {
    const nameless = scripted((script) => {
      script.on.initialize = ({ protocolVersion }) => ({ protocolVersion, capabilities: {} });
    });
    const { calls, tab, send, settled, findings } = await openTab({ ...nameless, manual: true });
    const text = await calls.templateText({ tab, method: 'initialize', revision: '2025-11-25' });
    const { exchange } = await settled(await send({ text }));
    findings.settle();
    expect(
      findings
        .ofFrame(exchange.response)
        .map(({ message }) => message)
        .join(),
    ).toContain('serverInfo');
  });

  test("a request of the server's is answered with its id, digit for digit", async () => {
    const asking = scripted((script) =>
      script.write('{"jsonrpc":"2.0","id":9007199254740993,"method":"roots/list"}\n'),
    );
    const { calls, tab, send, trace } = await openTab({ ...asking, manual: true });
    const guide = async () => (await calls.consoleState({ tab })).guide;
    await expect.poll(async () => (await guide())?.text).toContain('waits for an answer');
    const frame = await send({ text: await calls.templateText({ tab, ...(await guide()).templates[0] }) });
    expect(toText(trace.bytes(frame))).toContain('"id":9007199254740993,"result":{"roots"');
    expect(trace.model.exchangeOf(frame)?.state).toBe('ok');
  });

  test('silence is explained at once: a missing notifications/initialized, then a blank line', async () => {
    const holding = scripted((script) => {
      script.on.ping = () => {};
    });
    const { calls, tab, send, settled, outcome } = await openTab({ ...holding, manual: true });
    const start = async (method) => send({ text: await calls.templateText({ tab, method, revision: '2025-11-25' }) });
    await settled(await start('initialize'));
    expect((await outcome(await start('ping'))).exchange?.hint).toContain(
      'notifications/initialized has not been sent',
    );
    await start('notifications/initialized');
    const blank = await send({ form: 'raw' });
    expect(await outcome(blank)).toMatchObject({ remark: { tone: 'warning' }, probe: { method: 'ping' } });
    expect((await outcome(await start('ping'))).exchange?.hint).toContain(`malformed line in frame ${blank}`);
  });

  test('an exit right after a malformed line names that line', async () => {
    const { send, outcome, connection, trace } = await openTab(scripted(() => {}));
    await expect.poll(() => trace.model.pairing.pending.size).toBe(0);
    const frame = await send({ form: 'raw', text: '{oops' });
    await expect.poll(() => connection.run.state).toBe('failed');
    expect((await outcome(frame)).remark?.text).toMatch(
      new RegExp(`exited with code 1.*line in frame ${frame}\\.`, 's'),
    );
  });
});

describe('manual mode', () => {
  test.each([
    ['stdio', DEMO, 0, ['initialize', 'notifications/initialized', 'resources/list']],
    ['HTTP', DEMO, 0, ['initialize', 'notifications/initialized', 'resources/list']],
    ['stdio', MODERN_DESK, 1, ['server/discover', 'resources/list']],
    ['HTTP', MODERN_DESK, 1, ['server/discover', 'resources/list']],
  ])('the guide leads to a list over %s (%#)', async (transport, script, era, expected) => {
    await using server = transport === 'HTTP' ? await startHttp(script, '--http') : undefined;
    const target = server ? { transport: 'auto', url: server.url } : nodeServer(script);
    const { calls, tab, send, settled, outcome, trace, findings } = await openTab({ ...target, manual: true });
    for (const [step, method] of expected.entries()) {
      const template = (await calls.consoleState({ tab })).guide.templates[step === 0 ? era : 0];
      expect(template.method).toBe(method);
      const frame = await send({ text: await calls.templateText({ tab, ...template }) });
      if (!method.startsWith('notifications/')) expect((await settled(frame)).exchange?.state).toBe('ok');
      else if (server) await expect.poll(async () => (await outcome(frame)).status).toContain('202');
    }
    expect((await calls.consoleState({ tab })).guide).toBeUndefined();
    expect(trace.model.pairing.exchanges).toHaveLength(2);
    expect(trace.model.catalogue.lists.resources.shown?.entries).toHaveLength(3);
    findings.settle();
    expect(findings.list().filter(({ level }) => level === 'error')).toEqual([]);
  });
});

test('over HTTP the server gets the headers of the preview', async () => {
  await using server = await scriptedHttp(undefined, { session: true });
  const { preview, send, settled, trace } = await openTab({ ...server.config, headers: { 'X-Team': 'a' } });
  for (const [headers, flags] of [
    ['X-Trace: 1\r\n\nx-team: b', 0],
    ['Accept:\nMCP-Protocol-Version: 1999-01-01', FLAG.irregular],
  ]) {
    const shown = await preview({ text: PING, headers });
    const frame = await send({ text: PING, headers });
    expect((await settled(frame)).status).toBe('HTTP/1.1 200 OK');
    const { request } = server.hits.findLast(({ message }) => message.method === 'ping');
    const { host: _host, connection: _connection, 'content-length': size, ...received } = request.headers;
    expect(received).toEqual(Object.fromEntries(shown.headers.map(([name, value]) => [name.toLowerCase(), value])));
    expect([Number(size), trace.model.frames.flags.get(frame)]).toEqual([shown.size, flags]);
  }
  await expect(preview({ text: PING, headers: 'A: 1\nno colon' })).rejects.toThrow('Header line 2');
});

test("on 2026-07-28, a tool's parameters are mirrored into headers, and that is not irregular", async () => {
  const inputSchema = {
    type: 'object',
    properties: { shard: { type: 'integer', 'x-mcp-header': 'Shard' } },
    required: ['shard'],
  };
  await using server = await scriptedHttp(({ message: { id }, response }) => {
    const result = { resultType: 'complete', tools: [{ name: 'query', inputSchema }], content: [] };
    return response.writeHead(200, JSON_TYPE).end(JSON.stringify({ jsonrpc: '2.0', id, result }));
  });
  const { calls, tab, send, settled, trace } = await openTab({ ...server.config, manual: true });
  const template = (method) => calls.templateText({ tab, method, revision: '2026-07-28' });
  await settled(await send({ text: await template('tools/list') }));
  const frame = await send({ text: (await template('tools/call')).replace('"shard": 0', '"shard": 42') });
  await settled(frame);
  expect(server.hits.at(-1).request.headers).toMatchObject({ 'mcp-name': 'query', 'mcp-param-shard': '42' });
  expect(trace.model.frames.flags.get(frame)).toBe(0);
});
