import { excerpt, oneLine } from '#core/base/display.ts';
import { at, isObject, type JsonObject, numberAt, stringAt } from '#core/base/json/value.ts';
import { describeExit, exitCause, streamEndCause } from './causes.ts';
import { CODE } from './error-codes.ts';
import type { TraceEvent } from './events.ts';
import type { Exchange, ExchangeState } from './exchange.ts';
import { FLAG } from './frame.ts';
import { isSuccess } from './http-head.ts';
import { idOfBrokenReply, subjectOf } from './message.ts';
import type { ParsedFrame } from './parsed-frame.ts';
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

  observe(parsed: ParsedFrame): void {
    const { kind, message, event } = parsed;
    if (event) this.#onEvent(parsed, event);
    else if (kind === 'junk') this.#onJunk(parsed);
    else if (parsed.head) for (const exchange of parsed.stream?.exchanges ?? []) exchange.status = parsed.head.status;
    else if (!message) return;
    else if (kind === 'notification') this.#onNotification(parsed, message);
    else if (kind === 'request') this.#onRequest(parsed, message);
    else this.#onReply(parsed, message);
  }

  #settle(parsed: ParsedFrame, exchange: Exchange, state: ExchangeState, cause?: string): void {
    if (!this.pending.delete(exchange)) return;
    exchange.state = state;
    exchange.cause = cause;
    exchange.end = parsed.index;
    parsed.settled = [...parsed.settled, exchange];
  }

  #onRequest(parsed: ParsedFrame, message: JsonObject): void {
    const { frame, run } = parsed;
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
      request: parsed.index,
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
    if (direction === 'out') this.#linkToEarlier(parsed, exchange);
    this.exchanges.push(exchange);
    this.pending.add(exchange);
    this.#byId[direction].set(exchange.id, exchange);
    parsed.exchange = exchange;
  }

  #linkToEarlier(parsed: ParsedFrame, exchange: Exchange): void {
    const topic = topicOf(exchange.method, exchange.subject);
    const last = this.#latest.get(topic);
    this.#latest.set(topic, exchange);
    exchange.earlier = last?.state === 'ok' && !last.interim ? last : last?.earlier;

    const sameId = this.#byId.out.get(exchange.id);
    if (sameId?.state === 'pending' && sameId.flags & FLAG.aside) {
      exchange.continues = sameId;
      this.#settle(parsed, sameId, 'resent');
    } else if (
      last?.code === CODE.urlElicitationRequired ||
      (last?.interim && (exchange.params?.requestState ?? exchange.params?.inputResponses) !== undefined)
    ) {
      exchange.continues = last;
    }
    const token = at(exchange.params, '_meta', 'progressToken');
    if (token !== undefined) this.#byProgressToken.set(token, exchange);
    parsed.stream?.exchanges.push(exchange);
  }

  /** The request that a reply is for, and whether its id says so exactly. */
  #requestOf(parsed: ParsedFrame, id: unknown): [Exchange | undefined, exact: boolean] {
    const fromServer = parsed.frame.direction === 'in';
    const onStream = fromServer ? (parsed.stream?.exchanges ?? []) : [];
    const exact = onStream.find((exchange) => exchange.id === id) ?? this.#byId[fromServer ? 'out' : 'in'].get(id);
    if (exact) return [exact, true];
    const idless = id === undefined || id === null;
    // JSON-RPC lets an error go without an id when the request could not be read.
    if (idless && parsed.kind === 'error') return [onStream[0], true];
    if (typeof id === 'string' || typeof id === 'number') {
      const retyped = this.#byId[fromServer ? 'out' : 'in'].get(typeof id === 'string' ? Number(id) : String(id));
      if (retyped?.state === 'pending') return [retyped, false];
    }
    if (parsed.frame.channel === 'body') return [onStream.length === 1 ? onStream[0] : undefined, false];
    if (!idless || !fromServer) return [undefined, false];
    const waiting = [...this.pending].filter(
      (each) => each.direction === 'out' && each.method !== 'subscriptions/listen',
    );
    return [waiting.length === 1 ? waiting[0] : undefined, false];
  }

  #onReply(parsed: ParsedFrame, message: JsonObject): void {
    const [exchange, exact] = this.#requestOf(parsed, message.id);
    parsed.exchange = exchange;
    parsed.method = exchange?.method;
    if (!exchange) parsed.pairing = 'unknown-id';
    else if (exchange.response >= 0) parsed.pairing = 'duplicate';
    else if (!exact) parsed.pairing = 'altered-id';
    else parsed.pairing = exchange.state === 'pending' ? 'answer' : 'late';
    if (!exchange || parsed.pairing === 'duplicate') return;

    exchange.response = parsed.index;
    exchange.responsePath = parsed.path;
    if (!exact) {
      const got = message.id === undefined ? 'no id' : `the id ${oneLine(JSON.stringify(message.id), 80)}`;
      const cause = `The reply has ${got}, but the request had ${JSON.stringify(exchange.id)}. Echo the id with its type and value unchanged.`;
      this.#settle(parsed, exchange, 'lost', cause);
    } else if (parsed.kind === 'error') {
      exchange.code = numberAt(message.error, 'code');
      const text = stringAt(message.error, 'message') ?? JSON.stringify(message.error);
      this.#settle(parsed, exchange, 'error', excerpt(text, 1000));
    } else {
      exchange.toolError = GIVES_TOOL_RESULT.has(exchange.method) && at(message.result, 'isError') === true;
      exchange.interim = at(message.result, 'resultType') === 'input_required';
      this.#settle(parsed, exchange, 'ok');
    }
  }

  #onJunk(parsed: ParsedFrame): void {
    if (parsed.frame.direction !== 'in') return;
    const id = idOfBrokenReply(parsed.payload);
    const exchange = id === undefined ? undefined : this.#byId.out.get(id);
    if (exchange?.state !== 'pending') return;
    parsed.exchange = exchange;
    this.#settle(parsed, exchange, 'lost', `The reply in frame ${parsed.index} cannot be read: ${parsed.problem}.`);
  }

  #onNotification(parsed: ParsedFrame, message: JsonObject): void {
    const { method, params } = message;
    if (!isObject(params)) return;
    const fromServer = parsed.frame.direction === 'in';
    if (method === 'notifications/cancelled') {
      // A modern server ends a subscription by cancelling the client's own request.
      const listen = fromServer ? this.#byId.out.get(params.requestId) : undefined;
      const own = this.#byId[fromServer ? 'in' : 'out'].get(params.requestId);
      parsed.exchange = own ?? (listen?.method === 'subscriptions/listen' ? listen : undefined);
      if (parsed.exchange) this.#settle(parsed, parsed.exchange, 'cancelled', stringAt(params, 'reason'));
    } else if (method === 'notifications/progress' && fromServer) {
      parsed.exchange = this.#byProgressToken.get(params.progressToken);
      if (parsed.exchange && typeof params.progress === 'number') {
        const { progress } = params;
        parsed.exchange.progress = { progress, total: numberAt(params, 'total'), message: stringAt(params, 'message') };
      }
    } else if (fromServer && params._meta !== undefined) {
      const subscription = at(params._meta, META.subscriptionId);
      if (subscription !== undefined) parsed.exchange = this.#byId.out.get(subscription);
    }
  }

  #endAll(parsed: ParsedFrame, state: ExchangeState, cause: string): void {
    const ended = [...this.pending];
    for (const exchange of ended) Object.assign(exchange, { state, cause, end: parsed.index });
    this.pending.clear();
    parsed.settled = ended;
  }

  #onEvent(parsed: ParsedFrame, event: TraceEvent): void {
    if (event.type === 'connect') {
      this.#endAll(parsed, 'lost', 'The connection was replaced before a reply came.');
      for (const ids of [this.#byId.out, this.#byId.in, this.#byProgressToken]) ids.clear();
    } else if (event.type === 'exit') {
      const stopped = parsed.run.state === 'stopping';
      this.#endAll(
        parsed,
        stopped ? 'cancelled' : 'lost',
        stopped ? describeExit(event) : exitCause(event, parsed.run),
      );
    } else if (event.type === 'failure') {
      this.#endAll(parsed, 'lost', event.cause);
    } else if (event.type === 'close') {
      this.#endAll(parsed, 'cancelled', 'The connection was closed.');
    } else if (event.type === 'give-up') {
      parsed.exchange = [...this.pending].find((exchange) => exchange.request === event.request);
      if (parsed.exchange) this.#settle(parsed, parsed.exchange, 'lost', event.cause);
    } else if (event.type === 'stream-end' && parsed.stream) {
      const { stream } = parsed;
      // On HTTP+SSE the POST is only acknowledged; the reply comes on the event stream.
      if (parsed.run.target.transport === 'sse' && isSuccess(stream.response?.status)) return;
      for (const exchange of stream.exchanges) {
        exchange.unsent = event.stage !== undefined && event.stage !== 'HTTP';
        if (event.continues) exchange.flags |= stream.aside ? FLAG.aside : 0;
        else if (event.byClient) this.#settle(parsed, exchange, 'cancelled');
        else this.#settle(parsed, exchange, 'lost', streamEndCause(event, stream));
      }
    }
  }
}
