import dns from 'node:dns';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { json } from 'node:stream/consumers';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listen } from '#test/servers/listen.ts';
import { serveNotes } from '#test/servers/notes.ts';
import { freePort } from '#test/servers/start.ts';
import { stopClock } from '../clock.ts';
import { connectionTo, started } from './connect.ts';

async function rawServer(onSocket: (socket: Socket) => void) {
  const server = createServer((socket) => onSocket(socket.on('error', () => {}).resume())).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { server, host: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

test('DNS', async () => {
  const notFound = Object.assign(new Error('getaddrinfo ENOTFOUND'), { code: 'ENOTFOUND', syscall: 'getaddrinfo' });
  const answer = (_host: string, _options: object, done: (error: Error) => void) => process.nextTick(done, notFound);
  const lookup = vi.spyOn(dns, 'lookup').mockImplementation(answer as never);
  onTestFinished(() => lookup.mockRestore());
  expect(await connectionTo('https://notes.invalid/mcp').failure()).toMatch(
    /^DNS: notes.invalid could not be resolved/,
  );
  expect(lookup).toHaveBeenCalledOnce();
});

test('TCP', async () => {
  expect(await connectionTo(`http://127.0.0.1:${await freePort()}`).failure()).toMatch(
    /^TCP: .* refused the connection/,
  );
});

test('TLS, when the handshake is never answered', async () => {
  const advance = stopClock();
  const { host } = await rawServer((socket) => socket.once('data', () => advance(100)));
  expect(await connectionTo(`https://${host}`, { timeoutMs: 100 }).failure()).toMatch(/^TLS: .*no answer in 100 ms/);
});

test('closing calls off a handshake that hangs', async () => {
  const { host, server } = await rawServer(() => {});
  const connection = connectionTo(`https://${host}`, { timeoutMs: 0 });
  const failure = connection.failure();
  const [socket] = await once(server, 'connection');
  await Promise.all([connection.close(), new Promise((resolve) => socket.once('close', resolve))]);
  expect(await failure).toBe('The connection was called off.');
});

test('HTTP', async () => {
  const { host } = await rawServer((socket) => socket.once('data', () => socket.end('SSH-2.0-Test\r\n')));
  expect(await connectionTo(`http://${host}`).failure()).toMatch(/^HTTP: .* did not answer in HTTP\/1.1/);
});

test.each(Object.entries({ gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync }))(
  'a reply compressed with %s is decoded',
  async (encoding, compress) => {
    const notes = await started(
      listen(async (request, response) => {
        const message = (await json(request)) as { id: number; method: string };
        if (message.method !== 'resources/read') return serveNotes(request, response, message);
        response.writeHead(200, { 'Content-Type': 'application/json', 'Content-Encoding': encoding });
        response.end(compress(JSON.stringify({ jsonrpc: '2.0', id: message.id, result: { contents: [] } })));
      }),
    );
    const connection = connectionTo(notes.url);
    await connection.open();
    expect((await connection.read()).state).toBe('ok');
  },
);

test('configured credentials follow a redirect within the origin, and no further', async () => {
  const there = await started(listen(serveNotes));
  const here = await started(
    listen(({ url }, response) => response.writeHead(307, { Location: url === '/mcp' ? '/next' : there.url }).end()),
  );
  const headers = { 'X-Api-Key': 'key-12345678', Cookie: 'id=12345678' };
  await connectionTo(here.url.replace('://', '://me:100%@'), { headers }).open();
  const carried = ({ requests }: typeof here) =>
    new Set(requests.map(({ headers }) => [headers.authorization, headers['x-api-key'], headers.cookie].join()));
  expect(carried(here)).toEqual(new Set([`Basic ${btoa('me:100%')},key-12345678,id=12345678`]));
  expect(carried(there)).toEqual(new Set([',,']));
});
