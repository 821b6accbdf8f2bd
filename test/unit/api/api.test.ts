import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MODERN_DESK, nodeServer, root } from '#test/servers/start.ts';
import { toolbox } from '#test/unit/scenarios/servers.ts';
import { connect, ServerError } from '../../../api/index.ts';
import { scratch } from '../scratch.ts';

test.each([
  [{ demo: true }, '2025-11-25', -32002],
  [nodeServer(MODERN_DESK), '2026-07-28', -32602],
])('reads, calls and waits: %j', async (target, revision, code) => {
  await using client = await connect(target);
  const uri = 'desk://tickets/T-2';
  expect(client.server.revision).toBe(revision);
  expect(await client.list('tools')).toMatchObject([{ name: 'add_comment' }]);
  await client.subscribe(uri);
  expect(await client.call('add_comment', { ticket: 'T-2', text: 'On it' })).toMatchObject({
    isError: false,
    text: 'Added comment 1 to T-2.',
  });
  const updated = 'notifications/resources/updated';
  expect(await client.waitForNotification(updated, { where: (params) => params.uri === uri })).toMatchObject({
    params: { uri },
  });
  await client.unsubscribe(uri);
  await expect(client.waitForNotification(updated, { timeoutMs: 10 })).rejects.toThrow('came within 10 ms');
  expect(await client.read(uri)).toMatchObject({
    mimeType: 'application/json',
    json: { comments: [{ text: 'On it' }] },
  });
  expect(Buffer.from((await client.read('desk://charts/billing.png')).bytes).toString('latin1', 1, 4)).toBe('PNG');
  const refusal = await client.read('desk://tickets/NOPE').catch((error) => error);
  expect(refusal).toBeInstanceOf(ServerError);
  expect(refusal.code).toBe(code);
  expect(await client.findings()).toEqual([]);
});

test('keeps digits, answers questions, gives findings and names a crash', async () => {
  await using client = await connect(toolbox(), { answers: { elicitation: 'decline' } });
  expect((await client.call('echo', { id: 9007199254740993n })).json).toEqual({ id: 9007199254740993n });
  expect((await client.call('ask')).json).toEqual({ action: 'decline' });
  expect(await client.call('fail')).toMatchObject({ isError: true });
  await client.call('noise');
  expect(await client.findings('error')).toMatchObject([{ rule: 'framing/stdout-not-json' }]);
  await expect(client.list('resourceTemplates')).rejects.toThrow('the list never ends');
  const waiting = expect(client.waitForNotification('never', { timeoutMs: 600_000 })).rejects.toThrow('code 7');
  await expect(client.call('die')).rejects.toThrow('code 7');
  await waiting;
});

test('a connection that fails says why', async () => {
  await expect(connect({ command: 'no-such-command' })).rejects.toThrow('Command not found');
  await expect(connect('node server.js')).rejects.toThrow('The target must be');
});

test('the built package has types that stand alone, and runs', () => {
  const folder = scratch();
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(root, join(folder, 'node_modules/mcp-sonde'), 'junction');
  const source = `
    import { type Client, connect, ServerError } from 'mcp-sonde';
    await using client: Client = await connect({ demo: true });
    // @ts-expect-error
    client.server.revision satisfies number;
    console.log(await client.read('desk://nope').catch((error) => error instanceof ServerError && error.code));`;
  writeFileSync(join(folder, 'use.mts'), source);
  const node = (...args) => execFileSync(process.execPath, args, { cwd: folder, encoding: 'utf8' });
  node(
    join(root, 'node_modules/typescript/bin/tsc'),
    '--strict',
    '--module',
    'nodenext',
    '--target',
    'es2022',
    'use.mts',
  );
  expect(node('use.mjs')).toBe('-32002\n');
});
