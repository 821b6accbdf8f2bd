import { at, type JsonObject, type JsonPath, objectAt } from '#core/base/json/value.ts';
import type { Exchange } from '#core/protocol/exchange.ts';
import { RELATED_TASK } from '#core/protocol/extensions/tasks/tasks.ts';
import { answerTaskRequest, relatedTo, startClientTask } from '../extensions/tasks/client-tasks.ts';
import type { Messenger } from '../messenger.ts';
import type { Answer } from './answerer.ts';
import { ask, whileConnected } from './ask.ts';

function pathOfParams({ recording }: Messenger, { request, id }: Exchange): JsonPath {
  const message = recording.message(request);
  return Array.isArray(message) ? [message.findIndex((part) => at(part, 'id') === id), 'params'] : ['params'];
}

/** Up to 2025-11-25: answers the server's requests for elicitation, sampling and roots, and about their tasks. */
export async function answerInputRequest(
  connection: Messenger,
  exchange: Exchange,
  params: JsonObject | undefined,
): Promise<Answer> {
  const { method } = exchange;
  const tasks = objectAt(exchange.run.clientCapabilities, 'tasks');
  if (tasks && method.startsWith('tasks/')) return answerTaskRequest(connection, method, params);

  const request = { method, params, frame: exchange.request, path: pathOfParams(connection, exchange) };
  if (objectAt(params, 'task') && at(tasks, 'requests', ...method.split('/')))
    return startClientTask(connection, (signal) => ask(connection, request, signal));

  const isWithdrawn = (): boolean => exchange.state !== 'pending';
  const answer = await whileConnected(connection, (signal) => ask(connection, request, signal), isWithdrawn);
  const taskId = at(params, '_meta', RELATED_TASK, 'taskId');
  return typeof taskId === 'string' ? relatedTo(taskId, answer) : answer;
}
