import { type JsonObject, stringAt } from '#core/base/json/value.ts';
import { unwatch, watch } from '#core/client/subscriptions.ts';
import { isModern } from '#core/protocol/revisions.ts';
import { hasOnly, InvalidRequest, type Operation } from './operation.ts';

/** The URI of a message that subscribes or unsubscribes in that way. */
const uriIn = (method: string, params: JsonObject, wanted: string): string | undefined =>
  method === wanted && hasOnly(params, 'uri') ? stringAt(params, 'uri') : undefined;

export const subscribe: Operation<{ subscribe: string }> = {
  name: 'subscribe',
  schema: ({ name }) => ({ subscribe: name.describe('Subscribes to a URI, as the revision demands.') }),
  async run({ subscribe: uri }, { connection, withMeta }) {
    const {
      state,
      request,
      frame,
      cause = 'The server did not acknowledge it.',
    } = await watch(connection, uri, withMeta());
    const exchange = connection.recording.model.exchangeOf(request);
    if (state === 'active') return exchange?.state === 'ok' ? { exchange } : {};
    const reason = state === 'asked' ? 'timeout' : 'malformed';
    return { exchange, lost: { reason, frame, problem: `There is no subscription to ${uri}. ${cause}` } };
  },
  recover(method, params) {
    const uri = uriIn(method, params, 'resources/subscribe');
    return uri ? { subscribe: uri } : undefined;
  },
};

export const unsubscribe: Operation<{ unsubscribe: string }> = {
  name: 'unsubscribe',
  schema: ({ name }) => ({ unsubscribe: name.describe('Ends the subscription to a URI.') }),
  async run({ unsubscribe: uri }, { connection, withMeta }) {
    const { run, recording } = connection;
    if (isModern(run.revision) && !recording.model.watches.byUri.has(uri))
      throw new InvalidRequest(`Nothing has subscribed to ${uri}.`);
    return (await unwatch(connection, uri, withMeta())) ?? {};
  },
  recover(method, params) {
    const uri = uriIn(method, params, 'resources/unsubscribe');
    return uri ? { unsubscribe: uri } : undefined;
  },
};
