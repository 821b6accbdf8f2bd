import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REVISIONS } from '#core/protocol/revisions.ts';
import { scripted } from '#test/servers/script.ts';
import { JSON_TYPE, scriptedHttp } from '#test/servers/scripted-http.ts';
import { DEMO, MODERN_DESK, nodeServer } from '#test/servers/start.ts';
import { stopClock } from '../clock.ts';
import { scratch } from '../scratch.ts';
import { connect, prepare } from './connect.ts';

const LEGACY_STEPS = ['initialize ok', 'notifications/initialized ok'];

test.each(REVISIONS)('%s can be pinned', async (revision) => {
  const { model, steps } = await connect({ ...nodeServer(revision === '2026-07-28' ? MODERN_DESK : DEMO), revision });
  expect(model.run).toMatchObject({ state: 'ready', asked: revision, revision, serverInfo: { name: 'support-desk' } });
  expect(steps()).toEqual(['spawn ok', ...(revision === '2026-07-28' ? ['server/discover ok'] : LEGACY_STEPS)]);
});

test.each([
  ['refuses it with any code', 'refuse'],
  ['answers it with an empty result', 'empty'],
  ['ignores it', 'ignore'],
  ['dies on it', 'die'],
  ['refuses it and then dies', 'both'],
])('a legacy server that %s is detected, and the probe is no error', async (_, how) => {
  const { model, steps } = await connect({
    ...scripted((s, way) => {
      s.unknown = (_, id) => {
        if (way === 'refuse' || way === 'both') s.fail(id, -32000, 'Not initialized');
        if (way === 'die' || way === 'both') process.exit(1);
        return way === 'empty' ? {} : undefined;
      };
    }, how),
    timeoutMs: 0,
  });
  expect(model.run.revision).toBe('2025-11-25');
  expect(steps()).toContain('server/discover neutral');
  expect(steps().slice(-2)).toEqual(LEGACY_STEPS);
  expect(steps().join()).not.toContain('failed');
  expect(model.failures).toEqual([]);
});

/** On its first start it reads nothing until `initialize` has been sent too, as a slow starter would. */
const slowStarter = (era: string) =>
  scripted(
    (s, kind, marker) => {
      const initialize = s.on.initialize;
      if (kind !== 'legacy') s.modern();
      if (kind === 'dual') s.on.initialize = initialize as never;
      const fs = process.getBuiltinModule('node:fs');
      if (fs.existsSync(marker)) return;
      fs.writeFileSync(marker, '');
      const receive = s.receive.bind(s);
      const held: unknown[] = [];
      s.receive = async (message) => {
        if (held.push(message) < 2) return;
        s.receive = receive;
        for (const each of held) void receive(each);
      };
    },
    era,
    join(scratch(), 'started'),
  );

test.each([
  ['modern', '2026-07-28', 1],
  ['dual', '2026-07-28', 2],
  ['legacy', '2025-11-25', 1],
])('a slow %s starter is not misjudged', async (era, revision, spawns) => {
  const { connection, model, events, until } = prepare(slowStarter(era));
  const advance = stopClock();
  const opening = connection.open();
  await until(({ method }) => method === 'server/discover');
  advance(750);
  await opening;
  expect(model.run).toMatchObject({ state: 'ready', revision });
  expect(events('spawn')).toHaveLength(spawns);
  expect(model.failures).toEqual([]);
});

test('a counter-offer is taken and shown', async () => {
  const { model } = await connect(
    scripted((s) => {
      s.on.initialize = () => ({ protocolVersion: '2024-11-05', capabilities: {}, serverInfo: { name: 'no version' } });
    }),
  );
  expect(model.run).toMatchObject({ state: 'ready', asked: '2025-11-25', agreed: '2024-11-05' });
});

test('no common revision is said so, in either era', async () => {
  const legacy = scripted((s) => {
    s.on.initialize = () => ({ protocolVersion: '2023-01-01', capabilities: {} });
  });
  await expect(connect(legacy)).rejects.toThrow(/No common revision: the server speaks "2023-01-01"/);
  await expect(connect(scripted((s) => s.modern(['2099-01-01'])))).rejects.toThrow(/No common revision.*2099-01-01/);
  await expect(connect({ ...scripted((s) => s.modern()), revision: '2025-06-18' })).rejects.toThrow(
    /-32022.*\nThe server speaks 2026-07-28/,
  );
});

test('-32022 is followed by a try with a version that it lists', async () => {
  const { model } = await connect(
    scripted((s) => {
      s.on['server/discover'] = (_, id) =>
        s.fail(id, -32022, 'Unsupported', { supported: ['2099-01-01', '2025-06-18'] });
    }),
  );
  expect(model.run).toMatchObject({ asked: '2025-06-18', revision: '2025-06-18' });
});

test('over HTTP, 400 with -32000 means a legacy server', async () => {
  await using server = await scriptedHttp(
    ({ message, response }) =>
      message.method === 'server/discover' &&
      response
        .writeHead(400, JSON_TYPE)
        .end('{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"No session"}}'),
  );
  const { model } = await connect(server.config);
  expect(model.run.steps[1]).toMatchObject({ state: 'neutral', detail: 'Error -32000: No session' });
  expect(model.run.revision).toBe('2025-11-25');
  expect(model.failures).toEqual([]);
});

test('a modern reply without resultType or cache hints is shown, with one finding for each cause', async () => {
  const { connection, model, rules } = await connect(
    scripted((s) => {
      s.capabilities = { tools: {} };
      s.modern();
      s.on['tools/list'] = () => ({ tools: [{ name: 't', description: 'd', inputSchema: { type: 'object' } }] });
    }),
  );
  await connection.request('tools/list');
  await connection.request('tools/list');
  expect(model.catalogue.lists.tools.shown?.entries).toHaveLength(1);
  expect(
    rules()
      .filter((rule) => /result-type-missing|hints-missing/.test(rule))
      .sort(),
  ).toEqual(['caching/hints-missing', 'jsonrpc/result-type-missing']);
});

test('a handshake that gets no reply says what it waited on, and can be called off', async () => {
  const silent = scripted((s) => {
    s.receive = async () => {};
  });
  await expect(connect({ ...silent, timeoutMs: 300 })).rejects.toThrow(/No reply or progress for 300 ms on initialize/);
  const { connection, until, model } = prepare({ ...silent, timeoutMs: 0 });
  const opening = connection.open().catch((error) => error.message);
  await until(({ method }) => method === 'server/discover');
  await connection.close();
  expect(await opening).toBe('The connection was called off.');
  expect(model.run.state).toBe('closed');
});
