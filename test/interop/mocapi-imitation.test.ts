import { expect, test } from 'vitest';
import { answererFrom } from '#core/client/inputs/from-data.ts';
import { expandTemplate } from '#core/protocol/uri-template.ts';
import { suggestionsFor } from '#core/session/suggestions.ts';
import { Content } from '#electron/engine/content/content.ts';
import { clientOf, ITEMS, openClient, STATUS } from './client.ts';
import { testCommands } from './commands.ts';

const { http } = testCommands('mocapi-imitation');

test('2026-07-28 is detected with one request, and an older revision is refused', async () => {
  const { model, steps } = await openClient(http.config);
  expect(model.run.revision).toBe('2026-07-28');
  expect(steps()).toEqual(['connect ok', 'server/discover ok']);
  await expect(openClient({ ...http.config, revision: '2025-11-25' })).rejects.toThrow('-32020');
});

test('{+path} keeps its slashes, which Mocapi lists and then does not match', async () => {
  const { read, contents, errors } = await openClient(http.config);
  const uriOf = (path: string) => expandTemplate('interop://files/{+path}', { path });
  await read(uriOf('a/b.txt'));
  expect(errors()).toMatchObject([{ code: '-32602', text: 'Resource not found: interop://files/a/b.txt' }]);
  expect(await contents(uriOf('b c.txt'))).toMatchObject([{ text: '{+path=b%20c.txt}' }]);
});

test('an enum completes, in either letter case', async () => {
  const { session } = await openClient(http.config);
  const { values } = await suggestionsFor(session, { ref: ITEMS, name: 'id', value: 'AP', others: {} });
  expect(values).toEqual(['apple', 'apricot']);
});

test('every page is fetched', async () => {
  const { session, model } = await openClient(http.config);
  await session.listAll();
  const { resources, resourceTemplates } = model.catalogue.lists;
  expect(resources.shown).toMatchObject({ state: 'complete', entries: { length: 5 }, pages: { length: 3 } });
  expect(resourceTemplates.shown).toMatchObject({ state: 'complete', entries: { length: 4 }, pages: { length: 2 } });
});

test('an error inside HTTP 400 is the reply to its request, and the connection stays', async () => {
  const { read, errors } = await openClient(http.config);
  expect((await read('interop://missing')).exchange).toMatchObject({ state: 'error', status: 400, code: -32602 });
  expect((await read('interop://broken/now')).exchange).toMatchObject({ state: 'error', status: 200, code: -32603 });
  expect(errors().map(({ name }) => name)).toEqual(['Resource not found (invalid params)', 'Internal error']);
  expect((await read(STATUS)).exchange.state).toBe('ok');
});

test('progress during a read is tied to that read', async () => {
  const { read, received } = await openClient(http.config);
  const { exchange } = await read('interop://report');
  expect(received('notifications/progress').map((each) => each.exchange === exchange)).toEqual([true, true, true]);
  expect(exchange).toMatchObject({ state: 'ok', progress: { progress: 3, total: 3, message: 'encoding' } });
});

test('an elicitation during a read is answered, accepted or declined', async () => {
  const { connection, contents } = clientOf(http.config);
  connection.answerer = answererFrom({ elicitation: [{ content: { name: 'Ada' } }, 'decline'] });
  await connection.open();
  expect(await contents('interop://greetings/Hello')).toMatchObject([{ text: 'Hello, Ada' }]);
  expect(await contents('interop://greetings/Hello')).toMatchObject([{ text: 'Hello, stranger' }]);
});

test('cache fields are kept as sent, and a result that may be cached is still read afresh', async () => {
  const { read } = await openClient(http.config);
  expect((await read(STATUS)).message.result).toMatchObject({ ttlMs: 0, cacheScope: 'private' });
  const [first, second] = [await read('interop://bundle'), await read('interop://bundle')];
  expect(second.message.result).toMatchObject({ ttlMs: 60_000, cacheScope: 'public' });
  expect(second.exchange.request).toBeGreaterThan(first.exchange.response);
});

test('a PDF and ui:// HTML get their viewers', async () => {
  const { contents } = await openClient(http.config);
  const items = [...(await contents('interop://report')), ...(await contents('ui://interop/card'))];
  expect(items.map((item) => new Content(item).glance().format)).toEqual(['pdf', 'html']);
});
