import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { OwnWrites } from '#core/session/reload/own-writes.ts';
import { openTab } from '#test/unit/console/engine.ts';
import { scratch } from '../scratch.ts';
import { save, watchedServer } from './server.ts';

vi.setConfig({ testTimeout: 40_000 });

async function watching(paths, settings = { tools: ['a'] }) {
  const folder = scratch();
  mkdirSync(join(folder, 'node_modules'));
  save(folder, settings);
  const opened = await openTab(watchedServer(folder, paths));
  const state = async () => opened.calls.reloadState({ tab: opened.tab });
  await expect.poll(async () => (await state()).watching).toHaveLength(paths.length);
  const reloaded = (expected) => expect.poll(async () => (await state()).reload).toMatchObject(expected);
  return { ...opened, folder, state, reloaded, runs: opened.trace.model.runs };
}

test('a save restarts the server once, restores subscriptions and repeats the selected read, but no tool call', async () => {
  const { calls, tab, folder, reloaded, settled, trace, runs } = await watching(['.']);
  await calls.setWatched({ tab, uri: 'kb://watched', watched: true });
  await settled(await calls.perform({ tab, method: 'resources/read', params: '{"uri":"kb://a"}' }));
  const call = await calls.perform({ tab, method: 'tools/call', params: '{"name":"a"}' });
  await settled(call);

  for (const name of ['node_modules/x.js', 'server.log']) writeFileSync(join(folder, name), '');
  save(folder, { tools: ['a', 'half'] });
  save(folder, { tools: ['a', 'b'], text: 'new' });
  await reloaded({ files: ['offer.json'], summary: '1 tool added.', changed: true });
  for (const selected of [{ frame: call }, { template: 'kb://{name}' }, { uri: 'kb://a' }, { uri: 'kb://watched' }]) {
    await calls.repeatRead({ tab, ...selected });
  }
  const asked = () =>
    trace.model.pairing.exchanges.flatMap(({ run, method, subject }) =>
      run === runs[1] && subject ? `${method} ${subject}` : [],
    );
  await expect
    .poll(() => asked().sort())
    .toEqual(['resources/read kb://a', 'resources/read kb://watched', 'resources/subscribe kb://watched']);
  expect(runs).toHaveLength(2);
});

test('a server that fails is started again on the next change, and compared with the last that ran', async () => {
  const { folder, reloaded } = await watching(['offer.json']);
  save(folder, '{ broken');
  await reloaded({ phase: 'failed' });
  save(folder, { tools: [] });
  await reloaded({ phase: 'ready', summary: '1 tool removed.' });
});

test('a stopped server stays stopped', async () => {
  const stopped = await watching(['offer.json']);
  await stopped.connection.close();
  const witness = await openTab(watchedServer(stopped.folder, ['offer.json']));
  const seen = async () => witness.calls.reloadState({ tab: witness.tab });
  await expect.poll(async () => (await seen()).watching).toHaveLength(1);
  save(stopped.folder, { tools: ['b'] });
  await expect.poll(async () => (await seen()).reload?.phase).toBe('ready');
  expect(stopped.runs.map(({ state }) => state)).toEqual(['closed']);
});

test('the paths follow the settings, and one that is missing is reported and watched for', async () => {
  const { connection, folder, state, reloaded } = await watching([]);
  connection.config = watchedServer(folder, ['later.js']);
  await connection.open('restart');
  await expect
    .poll(state)
    .toMatchObject({ watching: [join(folder, 'later.js')], warning: expect.stringContaining('does not exist') });
  writeFileSync(join(folder, 'later.js'), '');
  await reloaded({ files: ['later.js'], summary: 'No differences.' });
  connection.config = watchedServer(folder, []);
  await connection.open('restart');
  await expect.poll(state).toEqual({ watching: [] });
});

test("the server's own writes end in a warning, and a later save still restarts it", async () => {
  const { folder, state, reloaded, runs } = await watching(['.']);
  save(folder, { tools: ['a'], writes: 'state.txt' });
  await expect.poll(async () => (await state()).warning).toContain("the server's own");
  await reloaded({ phase: 'ready' });
  save(folder, { tools: ['a', 'b'], writes: 'state.txt' });
  await reloaded({ files: ['offer.json'], summary: '1 tool added.' });
  expect(runs).toHaveLength(5);
});

test.each([
  ['what a build writes at each start', (n) => ({ path: `dist/${n}.js`, msSinceReady: undefined }), 3],
  ['data written on a timer', () => ({ path: 'cache.json', msSinceReady: 5000 }), 3],
  ['code generated once it is ready', () => ({ path: 'types.ts', msSinceReady: 100 }), 8],
  ['code that a person saves every few seconds', () => ({ path: 'server.ts', msSinceReady: 3000 }), 0],
  ['data that a person saves now and then', () => ({ path: 'policy.md', msSinceReady: 15_000 }), 0],
])('the start at which %s is first ignored', (_, change, expected) => {
  const writes = new OwnWrites();
  const verdicts = Array.from({ length: 20 }, (_, start) => writes.judge({ named: false, start, ...change(start) }));
  expect(verdicts.indexOf(true) + 1).toBe(expected);
});
