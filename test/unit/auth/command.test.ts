import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { ROBOT } from '#test/servers/authorization-server.ts';
import { makeCertificates } from '#test/servers/certificates.ts';
import { listen } from '#test/servers/listen.ts';
import { serveNotes } from '#test/servers/notes.ts';
import { root } from '#test/servers/start.ts';
import { started } from '../network/connect.ts';
import { sandbox } from '../servers/sandbox.ts';
import { browse, expectNoSecrets, setUp } from './user.ts';

const CLI = join(root, 'cli/main.ts');
const { authority: ca, server, client, selfSigned, remove } = makeCertificates();
afterAll(remove);

function run(program: string, args: string[], env: NodeJS.ProcessEnv = {}) {
  const child = spawn(program, args, { env: { ...process.env, no_proxy: '*', ...env } });
  const seen = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) child[name].on('data', (chunk) => (seen[name] += chunk));
  return Object.assign(
    once(child, 'close').then(([code]) => ({ code, ...seen })),
    { seen },
  );
}

const read = (args: string[], env?: NodeJS.ProcessEnv) =>
  run(process.execPath, [CLI, 'read', 'notes://public', ...args], env);
const NOTE = { code: 0, stdout: expect.stringContaining('The public note.') };

test('without a terminal, sign-in fails at once and says what to do', async () => {
  const { notes } = await setUp();
  expect(await read([notes.url])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('--grant client_credentials'),
  });
});

test('--print-sign-in prints the address and waits; no secret reaches the output or the trace', async () => {
  const { notes, authority, files } = await setUp();
  const trace = join(files.root, 'trace.sonde');
  const running = read([notes.url, '--print-sign-in', '--scope', 'notes:read', '--trace', trace]);
  await expect.poll(() => running.seen.stderr).toContain('Waiting for the browser');
  expect(running.seen.stderr).toContain('notes:read (from your settings)');
  await browse(/^http\S+/m.exec(running.seen.stderr)?.[0] as string);
  expect(await running).toMatchObject(NOTE);
  expectNoSecrets(readFileSync(trace, 'utf8') + running.seen.stderr, authority.secrets);
});

test.runIf(process.platform === 'linux')(
  'on a terminal the opener gets the address as one argument, unread by a shell',
  async () => {
    const { notes, authority, files } = await setUp();
    authority.settings.metadata = { authorization_endpoint: `${authority.issuer}/o/auth?x=$(1)` };
    const opened = join(files.root, 'opened');
    const opener = files.write(
      'bin/xdg-open',
      `#!/bin/sh\necho "$# $1" > "$OPENED.new" && mv "$OPENED.new" "$OPENED"\n`,
    );
    chmodSync(opener, 0o700);
    const env = { PATH: dirname(opener) + delimiter + process.env.PATH, OPENED: opened, NODE: process.execPath, CLI };
    const running = run('script', ['-qec', `"$NODE" "$CLI" read notes://public ${notes.url}`, '/dev/null'], env);
    await expect.poll(() => existsSync(opened)).toBe(true);
    const [count, url] = readFileSync(opened, 'utf8').trim().split(' ');
    expect([count, new URL(url).searchParams.get('x')]).toEqual(['1', '$(1)']);
    await browse(url);
    expect(await running).toMatchObject(NOTE);
  },
);

test('client credentials take their secret from a variable', async () => {
  const { notes, authority } = await setUp();
  const args = ['--grant', 'client_credentials', '--client-id', ROBOT.clientId, '--client-secret', '${env:ROBOT}'];
  expect(await read([notes.url, ...args, '--issuer', authority.issuer], { ROBOT: ROBOT.clientSecret })).toMatchObject(
    NOTE,
  );
});

test('--trust, --ca, --cert and --key', async () => {
  sandbox();
  const own = await started(listen(serveNotes, selfSigned));
  expect(await read([own.url])).toMatchObject({ code: 3, stderr: expect.stringContaining(selfSigned.fingerprint) });
  expect(await read([own.url, '--trust', selfSigned.fingerprint])).toMatchObject(NOTE);
  const mutual = await started(listen(serveNotes, { ...server, ca: ca.cert, requestCert: true }));
  expect(
    await read([mutual.url, '--ca', ca.certFile, '--cert', client.certFile, '--key', client.keyFile]),
  ).toMatchObject(NOTE);
  expect(await read(['--demo', '--ca', ca.certFile])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--ca is only for'),
  });
});

test.runIf(process.platform === 'linux')("the system's certificates are trusted", async () => {
  sandbox();
  const notes = await started(listen(serveNotes, server));
  expect(await read([notes.url], { SSL_CERT_FILE: ca.certFile })).toMatchObject(NOTE);
});

test('logout says when nothing is kept', async () => {
  const { notes } = await setUp();
  const outcome = await run(process.execPath, [CLI, 'logout', notes.url]);
  expect(outcome).toMatchObject({ code: 0, stderr: `No sign-in is kept for ${notes.url}.\n` });
});

test('plain HTTP loads nothing for sign-in, TLS or proxies', async () => {
  const log = `import { registerHooks } from 'node:module';
    registerHooks({ load(url, context, next) { console.error(url); return next(url, context); } });`;
  const notes = await started(listen(serveNotes));
  const preload = ['--import', `data:text/javascript,${encodeURIComponent(log)}`];
  const { stderr, code } = await run(process.execPath, [...preload, CLI, 'read', 'notes://public', notes.url]);
  expect([code, stderr]).toEqual([0, expect.stringContaining('transport/http/sender.ts')]);
  expect(stderr).not.toMatch(/@modelcontextprotocol|keyring|auth\/credentials|node:(tls|https)|\/(tls|tunnel)\.ts/);
});
