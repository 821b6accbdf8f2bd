import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { expect, test } from 'vitest';
import { setLogLevel, unwatch, watch, watchListChanges } from '#core/client/subscriptions.ts';
import { REVISIONS } from '#core/protocol/revisions.ts';
import { suggestionsFor } from '#core/session/suggestions.ts';
import { DEMO, MODERN_DESK, nodeServer, root } from '#test/servers/start.ts';
import { connect } from './connect.ts';

const SCHEMAS = join(root, '../shared/data/schema');

function validatorOf(revision: string) {
  const schema = JSON.parse(readFileSync(join(SCHEMAS, `${revision}.json`), 'utf8'));
  const ajv = addFormats(schema.$defs ? new Ajv2020({ strict: false }) : new Ajv({ strict: false })).addSchema(
    schema,
    'mcp',
  );
  return (type: string, value: unknown) =>
    ajv.validate(`mcp#/${schema.$defs ? '$defs' : 'definitions'}/${type}`, value) ? [] : [ajv.errorsText()];
}

test.for(REVISIONS)('all that Sonde sends in %s is valid by its schema', async (revision, { skip }) => {
  if (!existsSync(SCHEMAS)) skip('../shared/data is absent');
  const validate = validatorOf(revision);
  const { perform, session, connection, seen } = await connect({
    ...nodeServer(revision === '2026-07-28' ? MODERN_DESK : DEMO),
    revision,
  });
  await session.listAll();
  await watchListChanges(connection);
  await setLogLevel(connection, 'info');
  await watch(connection, 'desk://tickets/T-2');
  await suggestionsFor(session, {
    ref: { type: 'ref/resource', uri: 'desk://tickets/{id}' },
    name: 'id',
    value: 'T',
    others: { other: 'x' },
  });
  await perform('tools/call', { name: 'add_comment', arguments: { ticket: 'T-2', text: 'x' } });
  await perform('prompts/get', { name: 'draft_reply', arguments: { ticket: 'T-2' } });
  await perform(
    'resources/read',
    { uri: 'desk://tickets', _meta: { 'example.com/k': 1 } },
    { onSent: (exchange) => connection.cancel(exchange) },
  );
  await unwatch(connection, 'desk://tickets/T-2');

  const sent = seen.filter(({ frame }) => frame.direction === 'out');
  expect(new Set(sent.map(({ method }) => method)).size).toBeGreaterThanOrEqual(11);
  for (const { kind, message } of sent) {
    const type = kind === 'request' ? 'Request' : 'Notification';
    expect(
      [...validate(`JSONRPC${type}`, message), ...validate(`Client${type}`, message)],
      JSON.stringify(message),
    ).toEqual([]);
  }
});
