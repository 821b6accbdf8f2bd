import type { JsonObject } from '#core/base/json/value.ts';
import type { Connection } from '#core/client/connection.ts';
import type { SendOptions } from '#core/client/messenger.ts';
import { requestToEnd } from '#core/client/request-to-end.ts';
import { FLAG } from '#core/protocol/frame.ts';
import { isSuccess } from '#core/protocol/http-head.ts';
import { isNotification } from '#core/protocol/methods.ts';
import { type Ending, type Operation, unlessEmpty } from './operation.ts';

/** A notification has no reply, so only HTTP can say that it was refused. */
async function notify(
  connection: Connection,
  method: string,
  params: JsonObject | undefined,
  options: SendOptions,
): Promise<Ending> {
  const { model } = connection.recording;
  const { frame, delivered } = connection.notify(method, params, options);
  await delivered;
  const http = model.httpOf(frame);
  if (!http || isSuccess(http.status) || model.frames.flags.get(http.responseHead) & FLAG.aside) return {};
  const problem = `${method} got ${http.status === undefined ? 'no HTTP response' : `HTTP ${http.status}`}.`;
  return { lost: { reason: http.status === undefined ? 'unreachable' : 'http', problem, frame: http.last } };
}

/** Sends the message as it is given. Unlike `call`, it lists no tools and follows no task. */
export const send: Operation<{ send: string; params?: JsonObject }> = {
  name: 'send',
  schema: ({ name, data }) => ({
    send: name.describe('Sends a request, or a notification if the method starts with notifications/.'),
    params: data.optional(),
  }),
  run: ({ send: method, params }, { connection, options, withMeta }) =>
    (isNotification(method) ? notify : requestToEnd)(connection, method, withMeta(params), options),
  recover: (method, params) => ({ send: method, params: unlessEmpty(params) }),
};
