import { parseExactObject } from '#core/base/json/exact.ts';
import { at, type JsonObject } from '#core/base/json/value.ts';
import { complete } from '#core/client/completion.ts';
import type { Connection } from '#core/client/connection.ts';
import { perform } from '#core/client/perform.ts';
import { Refresher } from '#core/client/refresher.ts';
import { lastRoundOf } from '#core/protocol/exchange.ts';
import { subjectOf } from '#core/protocol/message.ts';
import type { Run } from '#core/protocol/run.ts';
import type { Handlers } from '#electron/contract/call.ts';
import type { requestCalls } from '#electron/contract/requests.ts';
import type { Engine } from './engine.ts';
import { viewExchange } from './exchange-view.ts';

/** What the user has asked of a live tab. */
interface Asked {
  live: Refresher;
  last?: { method: string; params: JsonObject };
  /** So that a read after an update carries the same `_meta`. */
  readParams: Map<string | undefined, JsonObject>;
}

const askedOf = new WeakMap<Connection, Asked>();

export const liveOf = (connection: Connection): Refresher => (askedOf.get(connection) as Asked).live;

/** Reads a resource as the user last did. */
export const reread = (connection: Connection, uri: string): Promise<unknown> =>
  perform(connection, 'resources/read', askedOf.get(connection)?.readParams.get(uri) ?? { uri });

/** Gives the request's frame as soon as it is sent. */
async function start(connection: Connection, method: string, params: JsonObject): Promise<number> {
  await connection.settled;
  const asked = askedOf.get(connection) as Asked;
  asked.last = { method, params };
  if (method === 'resources/read') asked.readParams.set(subjectOf(params), params);
  return new Promise((resolve, reject) => {
    perform(connection, method, params, { onSent: ({ request }) => resolve(request) }).catch(reject);
  });
}

function obstacleToWatching(run: Run): string | undefined {
  if (at(run.capabilities, 'resources', 'subscribe') !== true)
    return 'The server does not declare resources.subscribe.';
  if (run.getStream === 'closed') return 'The GET stream is closed, so updates cannot arrive.';
  return run.getStream === 'unavailable'
    ? 'The server offers no GET stream, so updates come only with replies.'
    : undefined;
}

export function requestHandlers(engine: Engine): Handlers<typeof requestCalls> {
  engine.onTab.add(({ connection }) => {
    if (!connection) return;
    const live = new Refresher(connection, { lists: true, reread: (uri) => reread(connection, uri) });
    askedOf.set(connection, { live, readParams: new Map() });
  });
  return {
    perform: ({ tab, method, params }) => start(engine.connection(tab), method, parseExactObject(params)),
    repeat({ tab }) {
      const connection = engine.connection(tab);
      const last = askedOf.get(connection)?.last;
      if (!last) throw new Error('There is no request to repeat yet.');
      return start(connection, last.method, last.params);
    },
    async awaitEnd({ tab, frame, ms }) {
      const { trace } = engine.tab(tab);
      await trace.until(() => trace.model.exchangeOf(frame)?.state !== 'pending', ms);
    },
    cancel({ tab, frame }) {
      const connection = engine.connection(tab);
      const exchange = connection.recording.model.exchangeOf(frame);
      if (exchange) connection.cancel(exchange);
    },
    exchange({ tab: id, frame }) {
      const tab = engine.tab(id);
      const exchange = tab.trace.model.exchangeOf(frame);
      return exchange && viewExchange(tab, lastRoundOf(exchange));
    },
    latestExchange({ tab: id, method, subject }) {
      const tab = engine.tab(id);
      const exchange = tab.trace.model.pairing.latest(method, subject);
      return exchange && viewExchange(tab, exchange);
    },
    watchState({ tab, uri }) {
      const { model } = engine.tab(tab).trace;
      return { watch: model.watches.byUri.get(uri), obstacle: obstacleToWatching(model.run) };
    },
    async setWatched({ tab, uri, watched }) {
      const live = liveOf(engine.connection(tab));
      await (watched ? live.watch(uri) : live.unwatch(uri));
    },
    complete: ({ tab, ...question }) => complete(engine.connection(tab), question),
  };
}
