import { onTestFinished } from 'vitest';
import type { ConnectionOptions } from '#core/client/connection.ts';
import { perform } from '#core/client/perform.ts';
import type { ServerConfig } from '#core/contract/server-config.ts';
import { decodeItem } from '#core/content/item.ts';
import { arrayAt } from '#core/json/value.ts';
import { describeFailure } from '#core/trace/describe-failure.ts';
import { prepare } from '#test/unit/client/connect.ts';
import type { Transport } from './launch.ts';

export const STATUS = 'interop://status';
export const UPDATED = 'notifications/resources/updated';
export const ITEMS = { type: 'ref/resource', uri: 'interop://items/{id}' };

/** A server of the test's own. */
export async function startForTest(transport: Transport) {
  const server = await transport.start();
  onTestFinished(() => server.stop());
  return server;
}

/** Sonde's client, not yet open, with the steps that these tests share. */
export function clientOf(config: ServerConfig, options?: ConnectionOptions) {
  const prepared = prepare(config, options);
  const { connection, trace, model, seen } = prepared;
  const read = (uri: string, more = {}) => perform(connection, 'resources/read', { uri, ...more });
  return {
    ...prepared,
    read,
    call: (name: string) => perform(connection, 'tools/call', { name, arguments: {} }),
    contents: async (uri: string, more = {}) =>
      arrayAt((await read(uri, more)).message, 'result', 'contents')?.map(decodeItem),
    /** The rows of the Errors pane. */
    errors: () => model.failures.map((failure) => describeFailure(trace, failure)),
    received: (method: string) => seen.filter((each) => each.kind === 'notification' && each.method === method),
  };
}

export async function openClient(config: ServerConfig, options?: ConnectionOptions) {
  const client = clientOf(config, options);
  await client.connection.open();
  return client;
}
