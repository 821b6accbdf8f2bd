import { describe, expect, test } from 'vitest';
import { watch } from '#core/client/subscriptions.ts';
import { headerOf } from '#core/protocol/http-head.ts';
import { keyOf } from '#core/protocol/lists.ts';
import { Refresher } from '#core/session/refresher.ts';
import { suggestionsFor } from '#core/session/suggestions.ts';
import { clientOf, ITEMS, openClient, STATUS, UPDATED } from './client.ts';
import { testCommands } from './commands.ts';

const { http } = testCommands('fusion-imitation');

test('updates made while no GET stream is open arrive when it opens again, once each', async () => {
  const client = await openClient({ ...http.config, revision: '2025-11-25' });
  const { connection, call, until, received, model, seen } = client;
  await watch(connection, STATUS);
  await call('bump');
  await until(({ method }) => method === UPDATED);
  connection.streamable.stopListening();
  await until(() => model.run.getStream === 'closed');
  await call('bump');
  await call('bump');
  expect(received(UPDATED)).toHaveLength(1);

  await connection.streamable.listen({ resume: true });
  await until(() => received(UPDATED).length >= 3);
  expect(received(UPDATED).map(({ sse }) => sse.id)).toEqual(['1', '2', '3']);
  expect(headerOf(seen.findLast(({ head }) => head?.method === 'GET').head, 'last-event-id')).toBe('1');
});

describe.each(['2025-11-25', '2026-07-28'] as const)('in %s', (revision) => {
  test("list_changed refreshes the catalogue, and the tool's resource link can be followed", async () => {
    const { session, connection, call, until, contents, model } = clientOf({ ...http.config, revision });
    new Refresher(session, { lists: true });
    await connection.open();
    const { resources } = model.catalogue.lists;
    await until(() => resources.shown?.state === 'complete');
    await until(({ frame, stream, method }) =>
      revision === '2026-07-28'
        ? method === 'notifications/subscriptions/acknowledged'
        : frame.direction === 'in' && stream?.request.method === 'GET',
    );

    const [link] = (await call('add_note')).message.result.content;
    expect(link.type).toBe('resource_link');
    await until(() => resources.before);
    const added = resources.shown.entries.slice(resources.before.entries.length);
    expect(added.map((entry) => keyOf('resources', entry))).toEqual([link.uri]);
    expect(await contents(link.uri)).toMatchObject([{ text: `This is ${link.name}` }]);
  });

  test('contents come in several parts, in their order', async () => {
    const { contents } = await openClient({ ...http.config, revision });
    expect(await contents('interop://bundle')).toMatchObject([
      { mimeType: 'text/markdown', text: '# Bundle' },
      { mimeType: 'image/png', bytes: expect.any(Uint8Array) },
    ]);
  });

  test('ref/resource completes, although the capability is nested twice', async () => {
    const { session, model } = await openClient({ ...http.config, revision });
    expect(model.run).toMatchObject({ revision, capabilities: { completions: { completions: {} } } });
    const { values } = await suggestionsFor(session, { ref: ITEMS, name: 'id', value: 'b', others: {} });
    expect(values).toEqual(['banana']);
  });
});
