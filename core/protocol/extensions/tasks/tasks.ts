import { oneLine } from '#core/base/display.ts';
import { at, type JsonObject, numberAt, objectAt, stringAt } from '#core/base/json/value.ts';
import type { Exchange } from '#core/protocol/exchange.ts';

// Tasks have two forms: that of 2025-11-25, and the extension of 2026-07-28.

export const RELATED_TASK = 'io.modelcontextprotocol/related-task';
export const TASK_NOTIFICATIONS: unknown[] = ['notifications/tasks/status', 'notifications/tasks'];

export const hasEnded = (status: unknown): boolean =>
  status === 'completed' || status === 'failed' || status === 'cancelled';

/** The task that a result creates, if any. */
export function createdTask(result: unknown): (JsonObject & { taskId: string }) | undefined {
  const isExtension = at(result, 'resultType') === 'task';
  const task = isExtension ? objectAt(result) : at(result, 'content') === undefined && objectAt(result, 'task');
  return task && typeof task.taskId === 'string' ? (task as JsonObject & { taskId: string }) : undefined;
}

/**
 * The outcome in a reply to `tasks/result` or `tasks/get`, as a copy of `call` with that reply.
 * A finished task of the extension has `result` or `error` just as a JSON-RPC reply does.
 */
export function taskOutcome(
  call: Exchange,
  fetch: Exchange,
  reply: JsonObject | undefined,
): { exchange: Exchange; message: JsonObject | undefined } | undefined {
  const isInline = fetch.method === 'tasks/get';
  const message = isInline ? objectAt(reply, 'result') : reply;
  const { response, end, responsePath, state, code, cause, loss } = fetch;
  const exchange: Exchange = { ...call, response, end, responsePath, state, code, cause, loss };
  if (isInline) {
    const error = message?.status === 'failed' ? objectAt(message, 'error') : undefined;
    if (!error && !(message?.status === 'completed' && message.result !== undefined)) return undefined;
    exchange.responsePath = [...responsePath, 'result'];
    if (error) {
      const text = oneLine(stringAt(error, 'message') ?? '', 1000);
      Object.assign(exchange, { state: 'error', code: numberAt(error, 'code'), cause: text });
    }
  }
  exchange.toolError = at(message, 'result', 'isError') === true;
  return { exchange, message };
}
