import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { get } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { Worker } from 'node:worker_threads';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { imageSize } from 'image-size';
import { describe, expect, onTestFinished, test } from 'vitest';

const DEMO = 'demo/main.ts';
const MODERN = 'test/servers/modern-desk.ts';

async function startHttp(entry) {
  const server = spawn(process.execPath, [entry, '--http'], { stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void server.kill());
  const [url] = await once(createInterface({ input: server.stdout }), 'line');
  return new URL(url);
}

const request = (id, method, params) => ({ jsonrpc: '2.0', id, method, params });
const initialize = (protocolVersion) =>
  request(0, 'initialize', { protocolVersion, capabilities: {}, clientInfo: { name: 'test', version: '1' } });
const comment = (id, ticket) =>
  request(id, 'tools/call', { name: 'add_comment', arguments: { ticket, text: 'On it' } });

/** Sends the messages, ends the input, and returns what the demo wrote before it exited. */
function converse(messages, ...args) {
  const input = messages.map((message) => `${JSON.stringify(message)}\n`).join('');
  const { stdout, status } = spawnSync(process.execPath, [DEMO, ...args], { input, encoding: 'utf8' });
  expect(status).toBe(0);
  const lines = stdout.trimEnd().split('\n');
  const sent = lines.filter((line) => /^[[{]/.test(line)).map((line) => JSON.parse(line));
  return { lines, sent, reply: (id) => sent.find((message) => message.id === id) };
}

describe.each([
  [DEMO, 'stdio'],
  [DEMO, 'http'],
  [MODERN, 'stdio'],
  [MODERN, 'http'],
])('%s over %s', (entry, wire) => {
  test('serves the whole desk to the official client', async () => {
    const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: 'auto' } });
    await client.connect(
      wire === 'http'
        ? new StreamableHTTPClientTransport(await startHttp(entry))
        : new StdioClientTransport({ command: process.execPath, args: [entry], stderr: 'ignore' }),
    );
    onTestFinished(() => client.close());
    expect(client.getNegotiatedProtocolVersion()).toBe(entry === DEMO ? '2025-11-25' : '2026-07-28');

    const { resources } = await client.listResources();
    const parts = await Promise.all(resources.map(async ({ uri }) => (await client.readResource({ uri })).contents));
    expect(parts.map((contents) => contents.length)).toEqual([1, 1, 3]);

    const [, { uriTemplate }] = (await client.listResourceTemplates()).resourceTemplates;
    const ref = { type: 'ref/resource', uri: uriTemplate };
    const { completion } = await client.complete({ ref, argument: { name: 'team', value: 'B' } });
    expect(completion.values).toEqual(['billing']);
    const [chart] = (await client.readResource({ uri: 'desk://charts/billing.png' })).contents;
    expect(imageSize(Buffer.from(chart.blob, 'base64'))).toMatchObject({ type: 'png', width: 640, height: 360 });

    const prompt = await client.getPrompt({ name: 'draft_reply', arguments: { ticket: 'T-1' } });
    expect(prompt.messages[0].content.resource.uri).toBe('desk://tickets/T-1');

    const uri = 'desk://tickets/T-2';
    const updated = new Promise((resolve) => client.setNotificationHandler('notifications/resources/updated', resolve));
    await (entry === DEMO ? client.subscribeResource({ uri }) : client.listen({ resourceSubscriptions: [uri] }));
    const { content } = await client.callTool({ name: 'add_comment', arguments: { ticket: 'T-2', text: 'On it' } });
    expect(content[1]).toMatchObject({ type: 'resource_link', uri });
    expect((await updated).params.uri).toBe(uri);
    expect(JSON.parse((await client.readResource({ uri })).contents[0].text).comments).toEqual([{ text: 'On it' }]);
  });
});

test('wrong requests get the codes that the specification asks for', () => {
  const { reply } = converse([
    initialize('2025-11-25'),
    request(1, 'resources/read', { uri: 'desk://tickets/NOPE' }),
    request(2, 'resources/list', { cursor: 'invented' }),
    request(3, 'logging/setLevel', { level: 'loud' }),
    request(4, 'prompts/get', { name: 'draft_reply' }),
    request(5, 'completion/complete', { ref: { type: 'ref/prompt', name: 'x' }, argument: { name: 'a', value: '' } }),
    request(6, 'tools/call', { name: 'invented' }),
    request(7, 'resources/read', {}),
    request(8, 'invented/method'),
    comment(9, 'NOPE'),
  ]);
  expect(reply(1).error).toMatchObject({ code: -32002, data: { uri: 'desk://tickets/NOPE' } });
  expect([2, 3, 4, 5, 6, 7].map((id) => reply(id).error.code)).toEqual(Array(6).fill(-32602));
  expect(reply(8).error.code).toBe(-32601);
  expect(reply(9).result.isError).toBe(true);
});

test('on 2025-03-26 it takes batches and sends no link; only subscribers hear of a change', () => {
  const { sent, reply } = converse([
    initialize('2025-03-26'),
    request(1, 'resources/subscribe', { uri: 'desk://tickets/T-1' }),
    comment(2, 'T-1'),
    comment(3, 'T-2'),
    [request(4, 'ping'), request(5, 'ping')],
  ]);
  expect(reply(2).result.content.map(({ type }) => type)).toEqual(['text']);
  const paramsOf = (name) =>
    sent.filter(({ method }) => method === `notifications/${name}`).map(({ params }) => params);
  expect(paramsOf('resources/updated')).toEqual([{ uri: 'desk://tickets/T-1' }]);
  expect(paramsOf('message')).toHaveLength(2);
  expect(sent.find(Array.isArray).map(({ id }) => id)).toEqual([4, 5]);
});

test('the faulty variant makes its mistakes', () => {
  const { lines, reply } = converse(
    [
      initialize('2025-11-25'),
      request(1, 'resources/list'),
      request(2, 'resources/read', { uri: 'desk://policy.md' }),
      request(3, 'resources/read', { uri: 'desk://tickets/NOPE' }),
      request(4, 'resources/read', { uri: 'desk://charts/billing.png' }),
    ],
    '--faulty',
  );
  expect(lines[0]).toMatch(/^INFO/);
  expect(reply(1).result.resources).toContainEqual(expect.objectContaining({ description: null }));
  expect(reply(2).result.contents[0].blob).toMatch(/^# Support policy/);
  expect(reply(3).error).toMatchObject({ code: -32603, message: expect.stringContaining('    at ') });
  expect(reply(4).result.contents[0].mimeType).toBe('image/jpeg');
});

test('it runs in a worker thread, and ends with its input', async () => {
  const worker = new Worker(`./${DEMO}`, { stdin: true, stdout: true, stderr: true, execArgv: [] });
  const exit = once(worker, 'exit');
  worker.stdin.end(`${JSON.stringify(initialize('2025-11-25'))}\n`);
  expect(JSON.parse(await text(worker.stdout)).result.serverInfo.name).toBe('support-desk');
  expect(await exit).toEqual([0]);
});

test('over HTTP it refuses foreign callers and unknown sessions', async () => {
  const url = await startHttp(DEMO);
  const statusWith = async (headers) => (await once(get(url, { headers }), 'response'))[0].resume().statusCode;
  expect(await statusWith({ origin: 'https://elsewhere.example' })).toBe(403);
  expect(await statusWith({ host: 'elsewhere.example' })).toBe(403);
  expect(await statusWith({ 'mcp-session-id': 'invented' })).toBe(404);
  expect(await statusWith({ accept: 'text/event-stream' })).toBe(400);
});
