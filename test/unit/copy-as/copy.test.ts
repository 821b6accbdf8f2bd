import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { parseExactObject } from '#core/base/json/exact.ts';
import { NOBODY } from '#core/client/inputs/answerer.ts';
import { copyFrame } from '#core/jobs/copy-as/formats.ts';
import { POSIX, POWERSHELL, printfFormat } from '#core/jobs/copy-as/shells.ts';
import { openTraceFile, openTraceText } from '#core/trace/open-file.ts';
import { scripted } from '#test/servers/script.ts';
import { scriptedHttp } from '#test/servers/scripted-http.ts';
import { DEMO, MODERN_DESK, startEverything, startHttp } from '#test/servers/start.ts';
import { connect, prepare } from '#test/unit/client/connect.ts';
import { startProxy } from '#test/unit/tap/start-tap.ts';
import { runs } from '../runs.ts';
import { scratch } from '../scratch.ts';
import { AWKWARD_URI, replyIn, runInShell } from './shell.ts';

vi.setConfig({ testTimeout: 30_000 });

const TOKEN = 'sk-0123456789abcdef';

describe.skipIf(process.platform === 'win32')('in a real shell (skipped on Windows)', () => {
  test.each(['sh', 'bash'])('%s reads back any quoted text and any bytes', async (shell) => {
    const piece = fc.oneof(fc.constantFrom(...'\'"\\$`!*~#=%- \n\t\r', '$(id)'), fc.string({ unit: 'binary' }));
    const text = fc.array(piece).map((pieces) => pieces.join('').replaceAll('\0', ''));
    const texts = fc.sample(text, runs(200));
    const script = texts.map((each) => `printf '%s\\000' ${POSIX.quote(each)}`).join('\n');
    expect(script).not.toMatch(/(?!\n)\p{Cc}/u);
    expect((await runInShell(script, scratch(), shell)).split('\0')).toEqual([...texts, '']);

    const bytes = Buffer.from([0x2d, ...Array.from({ length: 256 }, (_, byte) => byte)]);
    const dumped = await runInShell(`printf ${printfFormat(bytes)} | od -An -v -tx1`, scratch(), shell);
    expect(dumped.replace(/\s/g, '')).toBe(bytes.toString('hex'));
  });

  test.each([
    ['a session', DEMO],
    ['2026-07-28', MODERN_DESK],
  ])('curl and sonde get the same reply with %s, after the first connection has ended', async (_, script) => {
    await using server = await startHttp(script, '--http');
    const folder = scratch();
    const path = join(folder, 'run.sonde');
    const { connection, trace, read } = prepare({ transport: 'auto', url: server.url }, {}, path);
    await connection.open();
    const [found, awkward] = [await read('desk://policy.md'), await read(AWKWARD_URI)];
    await connection.close();
    trace.flush();
    const opened = openTraceFile(path);
    await opened.readOn();
    expect(awkward.exchange.state).toBe('error');

    for (const { exchange, message } of [found, awkward]) {
      const source = { trace: opened, frame: exchange.request };
      const { text } = copyFrame(source, 'curl-posix');
      expect(text).toBe(copyFrame({ ...source, trace, config: connection.config }, 'curl-posix').text);
      expect(replyIn(await runInShell(text, folder))).toEqual(message);
      const printed = await runInShell(`${copyFrame(source, 'sonde-posix').text} || true`, folder);
      expect(JSON.parse(printed)).toEqual(message.result ?? { error: message.error });
    }
    opened.close();
    expect(readdirSync(folder)).not.toContain('pwned');
  });

  test("from a tap, the commands go to the server itself, with the handshake of the frame's own session", async () => {
    await using server = await startHttp(DEMO, '--http');
    const folder = scratch();
    const path = join(folder, 'tap.sonde');
    const tap = await startProxy([server.url, '--trace', path], { SONDE_HOME: folder });
    const hosts = ['first', 'second'].map((name) => new Client({ name, version: '1' }));
    for (const host of hosts) await host.connect(new StreamableHTTPClientTransport(new URL(tap.url)));
    const result = await hosts[0].readResource({ uri: 'desk://policy.md' });
    for (const host of hosts) await host.close();
    await tap.stop();

    const trace = openTraceFile(path);
    await trace.readOn();
    const source = { trace, frame: trace.model.pairing.latest('resources/read', 'desk://policy.md').request };
    const { text } = copyFrame(source, 'curl-posix');
    expect(text).toContain('"name":"first"');
    expect(replyIn(await runInShell(text, folder)).result).toEqual(result);
    expect(JSON.parse(await runInShell(copyFrame(source, 'sonde-posix').text, folder))).toEqual(result);
    trace.close();
  });

  test('curl sends the very bytes and headers, large or odd, with a placeholder for each credential', async () => {
    await using server = await scriptedHttp(undefined, { session: true });
    const headers = { Authorization: `Bearer ${TOKEN}`, 'X-Note': `it's "$HOME"` };
    const { connection, trace } = await connect({ transport: 'http', url: `${server.url}?api_key=${TOKEN}x`, headers });
    for (const uri of [AWKWARD_URI, `kb://${'%\u007f'.repeat(100_000)}`]) {
      const { exchange, message } = await connection.request('resources/read', { uri }, { headers: { Accept: null } });
      const source = { trace, frame: exchange.request, config: connection.config };
      const original = server.hits.at(-1).request;
      const { text, notes } = copyFrame(source, 'curl-posix');
      expect(text + copyFrame(source, 'curl-powershell').text).not.toContain(TOKEN);
      expect(notes.join()).toContain('Replace [redacted:');
      expect(replyIn(await runInShell(text, scratch()))).toEqual(message);

      const [opening, initialized, repeated] = server.hits.slice(-3);
      expect([opening.message.method, initialized.message.method]).toEqual(['initialize', 'notifications/initialized']);
      expect(repeated.request.headers).toMatchObject({
        'x-note': headers['X-Note'],
        authorization: expect.stringMatching(/^Bearer \[redacted:/),
        'content-length': original.headers['content-length'],
        'mcp-session-id': `session-${server.hits.length - 2}`,
      });
      expect(repeated.request.headers.accept).toBeUndefined();
    }
  });

  test('the sonde command starts a stdio server with its settings, and keeps every digit', async () => {
    const echo = scripted((script) => {
      script.on['tools/call'] = ({ arguments: { uri } }) => ({ content: [], uri, note: process.env.NOTE });
    });
    const env = { NOTE: "it's $(x)", API_KEY: TOKEN };
    const config = {
      ...echo,
      args: [...echo.args, TOKEN],
      env,
      client: { name: 'host', roots: [{ uri: 'file:///a' }] },
    };
    const { connection, trace } = await connect(config);
    const args = { ...parseExactObject('{"n":9007199254740993}'), uri: AWKWARD_URI };
    const { exchange, message } = await connection.request('tools/call', { name: 'echo', arguments: args });
    const { text } = copyFrame({ trace, frame: exchange.request, config }, 'sonde-posix');
    expect(text).toContain('"n":9007199254740993');
    expect(text).not.toContain(TOKEN);
    expect(text).toContain("'API_KEY=[redacted:API_KEY]'");
    expect(JSON.parse(await runInShell(text, scratch()))).toEqual(message.result);
    expect(copyFrame({ trace, frame: exchange.request }, 'json').text).toContain('"n": 9007199254740993');
  });

  test('the sonde command declares what the window did, and sends the headers typed in the console', async () => {
    await using server = await startEverything('http');
    const config = { transport: 'auto', url: server.url, headers: { 'X-Team': '${env:USER_TEAM:-desk}' } };
    const { connection, trace } = prepare(config);
    connection.answerer = { ...NOBODY, kinds: ['form', 'url', 'sampling', 'roots'] };
    await connection.open();
    const { exchange, message } = await connection.request('tools/list', undefined, {
      headers: { 'X-Debug': 'on', 'X-Text': '${env:HOME}' },
    });
    expect(message.result.tools).toHaveLength(19);
    for (const live of [config, undefined]) {
      const { text } = copyFrame({ trace, frame: exchange.request, config: live }, 'sonde-posix');
      expect(text).toContain("--header 'X-Debug: on'");
      expect(text).toContain('X-Text: ${{env:HOME}');
      expect(text).toContain(live ? '${env:USER_TEAM:-desk}' : 'X-Team: desk');
      expect(JSON.parse(await runInShell(text, scratch()))).toEqual(message.result);
    }
  });

  test('HTTP+SSE has no curl form, and says so; the sonde command works', async () => {
    await using server = await startEverything('sse');
    const { connection, trace } = await connect({ transport: 'sse', url: server.url });
    const { exchange, message } = await connection.request('prompts/list');
    const source = { trace, frame: exchange.request };
    expect(() => copyFrame(source, 'curl-posix')).toThrow(/second stream.*sonde command instead/);
    expect(JSON.parse(await runInShell(copyFrame(source, 'sonde-posix').text, scratch()))).toEqual(message.result);
  });
});

test('for PowerShell, no double quote is in an argument of curl.exe, and no typographic quote ends a string', async () => {
  await using server = await startHttp(MODERN_DESK, '--http');
  const { trace, read } = await connect({ transport: 'auto', url: server.url });
  const { text } = copyFrame({ trace, frame: (await read('desk://"a" $(b)')).exchange.request }, 'curl-powershell');
  const command = text.slice(text.indexOf('curl.exe'), text.indexOf('Remove-Item'));
  expect(command.match(/".*"/g)).toEqual(['"@$headers"', '"@$body"']);
  expect(text).toContain('Mcp-Name: desk://"a" $(b)');
  expect(['--', '1e3', "a'‘$b"].map(POWERSHELL.quote)).toEqual(["'--'", "'1e3'", "('a''' + [char]0x2018 + '$b')"]);
});

test('bare lines give a command with a place for the target, and a reason where there is none', async () => {
  const trace = openTraceText('{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n{"jsonrpc":"2.0","id":1,"result":{}}\n');
  await trace.readOn();
  const { request, response } = trace.model.pairing.exchanges[0];
  expect(copyFrame({ trace, frame: request }, 'sonde-posix').text).toBe('sonde send tools/list --json TARGET');
  expect(() => copyFrame({ trace, frame: request }, 'curl-posix')).toThrow('stdio');
  expect(() => copyFrame({ trace, frame: response }, 'sonde-posix')).toThrow('only a request or notification');
  trace.close();
});
