import type { JsonObject } from '#core/base/json/value.ts';
import type { Exchange } from '#core/protocol/exchange.ts';
import type { Answer } from './inputs/answerer.ts';
import type { Messenger } from './messenger.ts';

/** What Sonde says to a request from the server, up to 2025-11-25; undefined to say nothing. */
export async function answerServerRequest(
  connection: Messenger,
  exchange: Exchange,
  params: JsonObject | undefined,
): Promise<Answer | undefined> {
  if (exchange.method === 'ping') return { result: {} };
  const { answerInputRequest } = await import('./inputs/requests.ts');
  return exchange.state === 'pending' ? answerInputRequest(connection, exchange, params) : undefined;
}
