import { excerpt, oneLine } from '#core/base/display.ts';
import { at, isObject, type JsonObject, numberAt, stringAt } from '#core/base/json/value.ts';
import { describeExit, exitCause, streamEndCause } from './causes.ts';
import { CODE } from './error-codes.ts';
import type { TraceEvent } from './events.ts';
import type { Exchange, ExchangeState } from './exchange.ts';
import { FLAG } from './frame.ts';
import { isSuccess } from './http-head.ts';
import { idOfBrokenReply, subjectOf } from './message.ts';
import type { Seen } from './parsed-frame.ts';
import { META } from './revisions.ts';

const WHOLE_FRAME = [] as const;
const GIVES_TOOL_RESULT = new Set(['tools/call', 'tasks/result']);
const topicOf = (method: string, subject: string | undefined): string => `${method} ${subject ?? ''}`;

/** Pairs replies with requests, by direction and typed id, and ends the requests that can get none. */
export class Pairing {
  readonly exchanges: Exchange[] = [];
  readonly pending = new Set<Exchange>();
  /** By the direction of the request, as both sides choose ids. */
  readonly #byId = { out: new Map<unknown, Exchange>(), in: new Map<unknown, Exchange>() };
  readonly #byProgressToken = new Map<unknown, Exchange>();
  readonly #latest = new Map<string, Exchange>();

  /** The client's last request of this method for this URI or name. */
  latest(method: string, subject: string | undefined): Exchange | undefined {
    return this.#latest.get(topicOf(method, subject));
  }

  /** Whether the client has used this id on the current connection. */
  hasId(id: unknown): boolean {
    return this.#byId.out.has(id);
  }

  pendingWithId(id: unknown): Exchange | undefined {
    const exchange = this.#byId.out.get(id);
    return exchange?.state === 'pending' ? exchange : undefined;
  }

  observe(seen: Seen): void {
    const { kind, message, event } = seen;
    if (event) this.#onEvent(seen, event);
    else if (kind === 'junk') this.#onJunk(seen);
    else if (seen.head) for (const exchange of seen.stream?.exchanges ?? []) exchange.status = seen.head.status;
    else if (!message) return;
    else if (kind === 'notification') this.#onNotification(seen, message);
    else if (kind === 'request') this.#onRequest(seen, message);
    else this.#onReply(seen, message);
  }

  #settle(seen: Seen, exchange: Exchange, state: ExchangeState, cause?: string): void {
    if (!this.pending.delete(exchange)) return;
    exchange.state = state;
    exchange.cause = cause;
    exchange.end = seen.index;
    seen.settled = [...seen.settled, exchange];
  }

  #onRequest(seen: Seen, message: JsonObject): void {
    const { frame, run } = seen;
    const direction = frame.direction === 'in' ? 'in' : 'out';
    const method = message.method as string;
    const params = isObject(message.params) ? message.params : undefined;
    const detects = method === 'server/discover' && run.state === 'connecting' && !run.pinned && !run.manual;
    const exchange: Exchange = {
      ordinal: this.exchanges.length,
      run,
      direction,
      id: message.id,
      method,
      subject: subjectOf(params),
      params,
      request: seen.index,
      response: -1,
      end: -1,
      responsePath: WHOLE_FRAME,
      stream: frame.stream,
      flags: frame.flags | (detects ? FLAG.probe : 0),
      state: 'pending',
      status: undefined,
      unsent: false,
      code: undefined,
      cause: undefined,
      toolError: false,
      interim: false,
      progress: undefined,
      continues: undefined,
      earlier: undefined,
    };
    if (direction === 'out') this.#linkToEarlier(seen, exchange);
    this.exchanges.push(exchange);
    this.pending.add(exchange);
    this.#byId[direction].set(exchange.id, exchange);
    seen.exchange = exchange;
  }

  #linkToEarlier(seen: Seen, exchange: Exchange): void {
    const topic = topicOf(exchange.method, exchange.subject);
    const last = this.#latest.get(topic);
    this.#latest.set(topic, exchange);
    exchange.earlier = last?.state === 'ok' && !last.interim ? last : last?.earlier;

    const sameId = this.#byId.out.get(exchange.id);
    if (sameId?.state === 'pending' && sameId.flags & FLAG.aside) {
      exchange.continues = sameId;
      this.#settle(seen, sameId, 'resent');
    } else if (
      last?.code === CODE.urlElicitationRequired ||
      (last?.interim && (exchange.params?.requestState ?? exchange.params?.inputResponses) !== undefined)
    ) {
      exchange.continues = last;
    }
    const token = at(exchange.params, '_meta', 'progressToken');
    if (token !== undefined) this.#byProgressToken.set(token, exchange);
    seen.stream?.exchanges.push(exchange);
  }

  /** The request that a reply is for, and whether its id says so exactly. */
  #requestOf(seen: Seen, id: unknown): [Exchange | undefined, exact: boolean] {
    const fromServer = seen.frame.direction === 'in';
    const onStream = fromServer ? (seen.stream?.exchanges ?? []) : [];
    const exact = onStream.find((exchange) => exchange.id === id) ?? this.#byId[fromServer ? 'out' : 'in'].get(id);
    if (exact) return [exact, true];
    const idless = id === undefined || id === null;
    // JSON-RPC lets an error go without an id when the request could not be read.
    if (idless && seen.kind === 'error') return [onStream[0], true];
    if (typeof id === 'string' || typeof id === 'number') {
      const retyped = this.#byId[fromServer ? 'out' : 'in'].get(typeof id === 'string' ? Number(id) : String(id));
      if (retyped?.state === 'pending') return [retyped, false];
    }
    if (seen.frame.channel === 'body') return [onStream.length === 1 ? onStream[0] : undefined, false];
    if (!idless || !fromServer) return [undefined, false];
    const waiting = [...this.pending].filter(
      (each) => each.direction === 'out' && each.method !== 'subscriptions/listen',
    );
    return [waiting.length === 1 ? waiting[0] : undefined, false];
  }

  #onReply(seen: Seen, message: JsonObject): void {
    const [exchange, exact] = this.#requestOf(seen, message.id);
    seen.exchange = exchange;
    seen.method = exchange?.method;
    if (!exchange) seen.pairing = 'unknown-id';
    else if (exchange.response >= 0) seen.pairing = 'duplicate';
    else if (!exact) seen.pairing = 'altered-id';
    else seen.pairing = exchange.state === 'pending' ? 'answer' : 'late';
    if (!exchange || seen.pairing === 'duplicate') return;

    exchange.response = seen.index;
    exchange.responsePath = seen.path;
    if (!exact) {
      const got = message.id === undefined ? 'no id' : `the id ${oneLine(JSON.stringify(message.id), 80)}`;
      const cause = `The reply has ${got}, but the request had ${JSON.stringify(exchange.id)}. Echo the id with its type and value unchanged.`;
      this.#settle(seen, exchange, 'lost', cause);
    } else if (seen.kind === 'error') {
      exchange.code = numberAt(message.error, 'code');
      const text = stringAt(message.error, 'message') ?? JSON.stringify(message.error);
      this.#settle(seen, exchange, 'error', excerpt(text, 1000));
    } else {
      exchange.toolError = GIVES_TOOL_RESULT.has(exchange.method) && at(message.result, 'isError') === true;
      exchange.interim = at(message.result, 'resultType') === 'input_required';
      this.#settle(seen, exchange, 'ok');
    }
  }

  #onJunk(seen: Seen): void {
    if (seen.frame.direction !== 'in') return;
    const id = idOfBrokenReply(seen.payload);
    const exchange = id === undefined ? undefined : this.#byId.out.get(id);
    if (exchange?.state !== 'pending') return;
    seen.exchange = exchange;
    this.#settle(seen, exchange, 'lost', `The reply in frame ${seen.index} cannot be read: ${seen.problem}.`);
  }

  #onNotification(seen: Seen, message: JsonObject): void {
    const { method, params } = message;
    if (!isObject(params)) return;
    const fromServer = seen.frame.direction === 'in';
    if (method === 'notifications/cancelled') {
      // A modern server ends a subscription by cancelling the client's own request.
      const listen = fromServer ? this.#byId.out.get(params.requestId) : undefined;
      const own = this.#byId[fromServer ? 'in' : 'out'].get(params.requestId);
      seen.exchange = own ?? (listen?.method === 'subscriptions/listen' ? listen : undefined);
      if (seen.exchange) this.#settle(seen, seen.exchange, 'cancelled', stringAt(params, 'reason'));
    } else if (method === 'notifications/progress' && fromServer) {
      seen.exchange = this.#byProgressToken.get(params.progressToken);
      if (seen.exchange && typeof params.progress === 'number') {
        const { progress } = params;
        seen.exchange.progress = { progress, total: numberAt(params, 'total'), message: stringAt(params, 'message') };
      }
    } else if (fromServer && params._meta !== undefined) {
      const subscription = at(params._meta, META.subscriptionId);
      if (subscription !== undefined) seen.exchange = this.#byId.out.get(subscription);
    }
  }

  #endAll(seen: Seen, state: ExchangeState, cause: string): void {
    const ended = [...this.pending];
    for (const exchange of ended) Object.assign(exchange, { state, cause, end: seen.index });
    this.pending.clear();
    seen.settled = ended;
  }

  #onEvent(seen: Seen, event: TraceEvent): void {
    if (event.type === 'connect') {
      this.#endAll(seen, 'lost', 'The connection was replaced before a reply came.');
      for (const ids of [this.#byId.out, this.#byId.in, this.#byProgressToken]) ids.clear();
    } else if (event.type === 'exit') {
      const stopped = seen.run.state === 'stopping';
      this.#endAll(seen, stopped ? 'cancelled' : 'lost', stopped ? describeExit(event) : exitCause(event, seen.run));
    } else if (event.type === 'failure') {
      this.#endAll(seen, 'lost', event.cause);
    } else if (event.type === 'close') {
      this.#endAll(seen, 'cancelled', 'The connection was closed.');
    } else if (event.type === 'give-up') {
      seen.exchange = [...this.pending].find((exchange) => exchange.request === event.request);
      if (seen.exchange) this.#settle(seen, seen.exchange, 'lost', event.cause);
    } else if (event.type === 'stream-end' && seen.stream) {
      const { stream } = seen;
      // On HTTP+SSE the POST is only acknowledged; the reply comes on the event stream.
      if (seen.run.target.transport === 'sse' && isSuccess(stream.response?.status)) return;
      for (const exchange of stream.exchanges) {
        exchange.unsent = event.stage !== undefined && event.stage !== 'HTTP';
        if (event.continues) exchange.flags |= stream.aside ? FLAG.aside : 0;
        else if (event.byClient) this.#settle(seen, exchange, 'cancelled');
        else this.#settle(seen, exchange, 'lost', streamEndCause(event, stream));
      }
    }
  }
}
