import { setTimeout as delay } from 'node:timers/promises';
import { arrayAt, at, type JsonObject, objectAt } from '#core/base/json/value.ts';
import { CODE } from '#core/protocol/error-codes.ts';
import { isModern } from '#core/protocol/revisions.ts';
import type { Connection } from '../connection.ts';
import type { Reply } from '../reply.ts';
import { ask, gather, MAX_QUESTIONS, whileConnected } from './ask.ts';

export const MAX_ROUNDS = 20;
/** A result with only a `requestState` asks for a retry. Each such round waits this much longer than the last. */
const RETRY_STEP_MS = 25;

/** What to add to the request for its next round, or why there is none. */
type NextRound = { more: JsonObject; cause?: undefined } | { more?: undefined; cause?: string };

async function afterInputRequired(
  connection: Connection,
  reply: Reply,
  round: number,
  signal: AbortSignal,
): Promise<NextRound> {
  const { response, responsePath } = reply.exchange;
  const result = objectAt(reply.message, 'result') ?? {};
  const keys = Object.keys(objectAt(result, 'inputRequests') ?? {});
  const path = [...responsePath, 'result', 'requestState'];
  const requestState = connection.exactValue(response, path, result.requestState ?? undefined);
  if (keys.length > 0) {
    const gathered = await gather(connection, reply, keys, signal);
    return gathered.cause === undefined ? { more: { ...gathered, requestState } } : gathered;
  }
  if (requestState === undefined)
    return { cause: 'The result is input_required, but has neither inputRequests nor requestState.' };
  await delay(round * RETRY_STEP_MS);
  return { more: { inputResponses: undefined, requestState } };
}

async function afterUrlsRequired(connection: Connection, reply: Reply, signal: AbortSignal): Promise<NextRound> {
  const elicitations = arrayAt(reply.message, 'error', 'data', 'elicitations') ?? [];
  if (elicitations.length === 0 || elicitations.length > MAX_QUESTIONS) return {};
  for (const [position, params] of elicitations.entries()) {
    const path = [...reply.exchange.responsePath, 'error', 'data', 'elicitations', position];
    const request = { method: 'elicitation/create', params, frame: reply.exchange.response, path, precondition: true };
    if (at(params, 'mode') !== 'url' || at(await ask(connection, request, signal), 'result', 'action') !== 'accept')
      return {};
  }
  return { more: {} };
}

/** Gives what the server asks for and sends the request again, until a reply is final or no input is given. */
export function finishRounds(
  connection: Connection,
  first: Reply,
  send: (more: JsonObject) => Promise<Reply>,
): Promise<Reply> {
  return whileConnected(connection, async (signal) => {
    for (let reply = first, round = 1; ; round++) {
      const { exchange } = reply;
      const needsUrls = exchange.code === CODE.urlElicitationRequired && !isModern(exchange.run.revision);
      if (!exchange.interim && !needsUrls) return reply;
      let next: NextRound;
      if (round === MAX_ROUNDS) next = { cause: `The server still asks for input after ${MAX_ROUNDS} rounds.` };
      else if (needsUrls) next = await afterUrlsRequired(connection, reply, signal);
      else next = await afterInputRequired(connection, reply, round, signal);
      if (next.more && !signal.aborted) reply = await send(next.more);
      else if (needsUrls) return reply;
      else {
        const cause = next.cause ?? 'The connection ended between two rounds.';
        if (!signal.aborted) connection.recording.note({ type: 'give-up', request: exchange.request, cause });
        return { ...reply, exchange: { ...exchange, cause } };
      }
    }
  });
}
