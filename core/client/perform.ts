import type { JsonObject } from '#core/json/value.ts';
import type { Connection } from './connection.ts';
import type { RequestOptions } from './messenger.ts';
import type { Reply } from './reply.ts';

/** Carries a read, a call or a prompt through to its final reply. */
export function perform(
  connection: Connection,
  method: string,
  params: JsonObject | undefined,
  options?: RequestOptions,
): Promise<Reply> {
  return requestAcrossExpiry(connection, method, params, options);
}

const SAFE_TO_REPEAT = new Set(['resources/read', 'prompts/get']);

/** A request that met an ended session is sent again in the new one, but never a tool call. */
async function requestAcrossExpiry(
  connection: Connection,
  method: string,
  params: JsonObject | undefined,
  options?: RequestOptions,
): Promise<Reply> {
  const reply = await connection.request(method, params, options);
  const { status, run } = reply.exchange;
  if (status !== 404 || run.sessionId === undefined || !SAFE_TO_REPEAT.has(method)) return reply;
  await connection.settled;
  return connection.run !== run && connection.run.state === 'ready'
    ? connection.request(method, params, options)
    : reply;
}
