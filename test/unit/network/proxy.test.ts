import { afterAll, expect, test } from 'vitest';
import { routeTo } from '#core/transport/http/route.ts';
import { makeCertificates } from '#test/servers/certificates.ts';
import { listen } from '#test/servers/listen.ts';
import { serveNotes } from '#test/servers/notes.ts';
import { startProxy } from '#test/servers/proxy.ts';
import { freePort } from '#test/servers/start.ts';
import { connectionTo, started } from './connect.ts';

const { authority, server, remove } = makeCertificates();
afterAll(remove);
const tls = { caFile: authority.certFile };

test.each([
  ['*', 'https://a.test/', true],
  ['a.test', 'https://a.test/', true],
  ['A.TEST', 'https://b.a.test/', true],
  ['.a.test', 'https://a.test/', true],
  ['*.a.test', 'https://b.a.test/', true],
  ['a.test', 'https://ba.test/', false],
  ['x.test, a.test:443', 'https://a.test/', true],
  ['a.test:8443', 'https://a.test/', false],
  ['127.0.0.0/8', 'https://127.0.0.9/', true],
  ['127.0.0.0/30', 'https://127.0.0.9/', false],
  ['127.0.0.0/99 0.0.9', 'https://127.0.0.9/', false],
  ['::1', 'https://[::1]:8080/', true],
  ['[::1]:8080', 'https://[::1]:8080/', true],
  ['::/120', 'https://[::1]/', true],
  ['', 'https://a.test/', false],
])('NO_PROXY=%s and %s: direct is %s', (NO_PROXY, url, direct) => {
  expect(routeTo(new URL(url), { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY }).proxy === undefined).toBe(direct);
});

test('the variable is chosen by scheme, lower case first, then ALL_PROXY', () => {
  const hostFor = (url: string, env: NodeJS.ProcessEnv) => routeTo(new URL(url), env).proxy?.url.hostname;
  const env = { https_proxy: 'a.test', HTTPS_PROXY: 'b.test', HTTP_PROXY: ' ', ALL_PROXY: 'c.test' };
  expect([hostFor('https://x.test', env), hostFor('http://x.test', env)]).toEqual(['a.test', 'c.test']);
  expect(hostFor('http://x.test', { HTTPS_PROXY: 'b.test' })).toBeUndefined();
});

test.each([undefined, server])(
  'HTTPS goes through a tunnel, and the route is shown without the password (%#)',
  async (own) => {
    const notes = await started(listen(serveNotes, server));
    const proxy = await started(startProxy({ login: 'me:p@ss word!', tls: own }));
    const env = { HTTPS_PROXY: proxy.origin.replace('://', '://me:p%40ss%20word!@') };
    const connection = connectionTo(`https://notes.test:${notes.port}/mcp`, { tls }, { env });
    await connection.open();
    expect((await connection.read()).state).toBe('ok');
    expect(proxy.targets).toEqual([`CONNECT notes.test:${notes.port}`]);
    expect(connection.step('connect')?.detail).toContain(`through the proxy ${proxy.origin} (HTTPS_PROXY), TLSv1.3`);
    expect(notes.requests.filter(({ headers }) => headers['proxy-authorization'])).toEqual([]);
    expect(connection.file()).not.toContain('word!');
  },
);

test('plain HTTP is handed to the proxy whole, and recorded as sent', async () => {
  const notes = await started(listen(serveNotes));
  const proxy = await started(startProxy({ login: 'me:password1' }));
  const url = `http://notes.test:${notes.port}/mcp`;
  const connection = connectionTo(url, {}, { env: { http_proxy: proxy.origin.replace('://', '://me:password1@') } });
  await connection.open();
  expect(new Set(proxy.targets)).toEqual(new Set([`POST ${url}`]));
  expect(connection.file()).toContain(`POST ${url} HTTP/1.1`);
  expect(connection.file()).toContain('Proxy-Authorization: Basic [redacted');
  expect(connection.file()).not.toContain(btoa('me:password1'));
});

test('NO_PROXY goes direct and says why', async () => {
  const [notes, proxy] = [await started(listen(serveNotes)), await started(startProxy())];
  const connection = connectionTo(
    notes.url,
    {},
    { env: { HTTP_PROXY: proxy.origin, NO_PROXY: 'localhost,127.0.0.1' } },
  );
  await connection.open();
  expect(connection.step('connect')?.detail).toContain('direct (NO_PROXY has 127.0.0.1)');
  expect(proxy.targets).toEqual([]);
});

test('a failure at the proxy is blamed on the proxy', async () => {
  const [open, locked] = [await started(startProxy()), await started(startProxy({ login: 'me:password1' }))];
  const url = `https://127.0.0.1:${await freePort()}/mcp`;
  const through = (HTTPS_PROXY: string) => connectionTo(url, {}, { env: { HTTPS_PROXY } }).failure();
  expect(await through(locked.origin)).toMatch(/^TCP: the proxy answered CONNECT .* 407 .* Give a user and password/);
  expect(await through(open.origin)).toMatch(/^TCP: the proxy answered CONNECT .* 502/);
  expect(await through(`127.0.0.1:${await freePort()}`)).toMatch(
    /refused the connection.*\nThe route is through the proxy/,
  );
  expect(await through(open.origin.replace('http', 'socks5'))).toContain('HTTPS_PROXY names a socks5 proxy');
});

test('a server that comes back is found again through the proxy', async () => {
  const [notes, proxy] = [await listen(serveNotes, server), await started(startProxy())];
  const options = { env: { HTTPS_PROXY: proxy.origin }, reconnect: true };
  const connection = connectionTo(`https://notes.test:${notes.port}/mcp`, { tls }, options);
  await connection.open();
  await notes.stop();
  await expect.poll(async () => connection.run.state !== 'ready' || void (await connection.read())).toBe(true);
  await started(listen(serveNotes, server, notes.port));
  await expect.poll(() => `${connection.run.reason} ${connection.run.state}`).toBe('reconnect ready');
});
