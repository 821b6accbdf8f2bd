import { stringAt } from '#core/base/json/value.ts';
import { toText } from '#core/base/utf8.ts';
import { parseHead } from '#core/protocol/http-head.ts';
import type { Trace } from '#core/trace/trace.ts';

/** `paired`: a request and its reply share a row. `messages`: they have one each. `frames`: nothing is left out. */
export const GROUPINGS = ['paired', 'messages', 'frames'] as const;
export type Grouping = (typeof GROUPINGS)[number];

/** The frames of one HTTP request and its response; -1 for those that have not come. */
export interface HttpFrames {
  head: number;
  body: number;
  responseHead: number;
  responseBody: number;
  /** The frame that stands for them all: the message that was sent, or else the request's head. */
  lead: number;
  status?: number;
}

const STATUS_LINE_BYTES = 16;

/** Which frames share a row. It reads the index only as far as it has been asked to. */
export class Folding {
  readonly #trace: Trace;
  readonly #streams = new Map<number, HttpFrames>();
  #known = 0;

  constructor(trace: Trace) {
    this.#trace = trace;
  }

  /** Takes in the frames before `end`. */
  advance(end: number): void {
    const { frames } = this.#trace.model;
    for (; this.#known < end; this.#known++) {
      const stream = frames.streams.get(this.#known);
      if (stream !== 0) this.#take(this.#known, stream);
    }
  }

  #take(frame: number, stream: number): void {
    const { frames } = this.#trace.model;
    const channel = frames.channel(frame);
    if (channel !== 'head' && channel !== 'body') return;
    const isSent = frames.direction(frame) === 'out';
    if (channel === 'head' && isSent) {
      this.#streams.set(stream, { head: frame, body: -1, responseHead: -1, responseBody: -1, lead: frame });
      return;
    }
    const http = this.#streams.get(stream);
    if (!http) return;
    if (channel === 'head') Object.assign(http, { responseHead: frame, status: undefined });
    else if (!isSent) http.responseBody = frame;
    else Object.assign(http, { body: frame, lead: frames.kind(frame) === 'data' ? http.head : frame });
  }

  httpOf(frame: number): HttpFrames | undefined {
    const stream = this.#trace.model.frames.streams.get(frame);
    return stream === 0 ? undefined : this.#streams.get(stream);
  }

  /** The status of the HTTP response that a frame asked for, or came in. */
  statusOf(frame: number): number | undefined {
    const http = this.httpOf(frame);
    if (!http || http.responseHead < 0) return undefined;
    http.status ??= parseHead(toText(this.#trace.stored(http.responseHead, STATUS_LINE_BYTES))).status;
    return http.status;
  }

  /** The frame that answers this one, or -1: a JSON-RPC reply, or else the HTTP response. */
  replyOf(frame: number): number {
    const { model } = this.#trace;
    const exchange = model.frames.exchanges.get(frame) < 0 ? undefined : model.exchangeOf(frame);
    if (exchange?.request === frame && exchange.response >= 0) return exchange.response;
    const http = this.httpOf(frame);
    if (http?.lead !== frame) return -1;
    const { responseBody, responseHead } = http;
    return responseBody >= 0 && model.frames.kind(responseBody) === 'data' ? responseBody : responseHead;
  }

  /** The frame in whose row this one is shown, or -1 when only the list of all frames has it. */
  rowOf(frame: number, grouping: Grouping): number {
    if (grouping === 'frames') return frame;
    const { model } = this.#trace;
    switch (model.frames.kind(frame)) {
      case 'result':
      case 'error':
      case 'batch': {
        const exchange = grouping === 'paired' ? model.exchangeOf(frame) : undefined;
        return exchange?.response === frame ? exchange.request : frame;
      }
      case 'stderr':
        return -1;
      case 'head':
      case 'data':
        return model.frames.channel(frame) === 'sse' ? -1 : (this.httpOf(frame)?.lead ?? frame);
      case 'blank':
        return this.httpOf(frame)?.lead ?? frame;
      case 'event':
        return model.frames.streams.get(frame) === 0 || this.#breaksStream(frame) ? frame : -1;
      default:
        return frame;
    }
  }

  /** A request's own row says when its stream broke. For any other stream, the event has to. */
  #breaksStream(frame: number): boolean {
    if (this.#trace.model.exchangeOf(frame)) return false;
    const event = this.#trace.message(frame);
    return stringAt(event, 'type') === 'stream-end' && stringAt(event, 'cause') !== undefined;
  }
}
