import type { JsonObject } from '#core/json/value.ts';
import { CODE } from '#core/protocol/error-codes.ts';
import type { Exchange } from '#core/protocol/exchange.ts';
import type { Connection } from './connection.ts';

export type Answer = { result: JsonObject } | { error: { code: number; message: string } };

/** What Sonde says to a request from the server; undefined to say nothing. */
export async function answerServerRequest(
  _connection: Connection,
  { method }: Exchange,
  _params: JsonObject | undefined,
): Promise<Answer | undefined> {
  if (method === 'ping') return { result: {} };
  return { error: { code: CODE.methodNotFound, message: `Method not found: ${method}` } };
}
