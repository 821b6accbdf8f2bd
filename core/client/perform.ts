import type { JsonObject } from '#core/base/json/value.ts';
import { CODE } from '#core/protocol/error-codes.ts';
import { createdTask } from '#core/protocol/extensions/tasks/tasks.ts';
import { methodOf } from '#core/protocol/methods.ts';
import type { Connection } from './connection.ts';
import type { RequestOptions } from './messenger.ts';
import type { Reply } from './reply.ts';
import { type CallOptions, sendToolCall } from './tool-call.ts';

/**
 * Carries a read, a call or a prompt through to its final reply: mirrored headers, rounds of input, and a task.
 * A task's outcome comes as if it were the call's own reply. When the rounds were not finished, the reply is the last
 * `input_required` one: `exchange.interim` is set, and `exchange.cause` says why. `onSent` is told of every round.
 */
export async function perform(
  connection: Connection,
  method: string,
  params: JsonObject | undefined,
  options: CallOptions = {},
): Promise<Reply> {
  const isCall = method === 'tools/call';
  const send = (sent: JsonObject | undefined): Promise<Reply> =>
    isCall ? sendToolCall(connection, sent, options) : requestAcrossExpiry(connection, method, sent, options);

  let reply = await send(params);
  const { interim, code } = reply.exchange;
  if (methodOf(method).asks && (interim || code === CODE.urlElicitationRequired)) {
    const { finishRounds } = await import('./inputs/rounds.ts');
    reply = await finishRounds(connection, reply, (more) => send({ ...params, ...more }));
  }
  const task = isCall && createdTask(reply.message?.result);
  if (!task) return reply;
  const { followTask } = await import('./extensions/tasks/follow-task.ts');
  return followTask(connection, reply.exchange, task, options.timeoutMs);
}

/** A request that met an ended session is sent again in the new one, but never a tool call. */
async function requestAcrossExpiry(
  connection: Connection,
  method: string,
  params: JsonObject | undefined,
  options?: RequestOptions,
): Promise<Reply> {
  const reply = await connection.request(method, params, options);
  const { status, run } = reply.exchange;
  if (status !== 404 || run.sessionId === undefined || !methodOf(method).repeatable) return reply;
  await connection.settled;
  return connection.run !== run && connection.run.state === 'ready'
    ? connection.request(method, params, options)
    : reply;
}
