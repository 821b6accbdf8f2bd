import { findingEvent, type RecordedFinding } from '#core/analysis/rules/recorded-finding.ts';
import { formatCount } from '#core/base/display.ts';
import { at, type JsonObject, objectAt } from '#core/base/json/value.ts';
import type { Connection } from '#core/client/connection.ts';
import type { RequestOptions } from '#core/client/messenger.ts';
import { ConnectionError } from '#core/client/reply.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import type { Listing } from '#core/protocol/catalogue.ts';
import type { TransportKind } from '#core/protocol/events.ts';
import { FLAG } from '#core/protocol/frame.ts';
import type { HttpHead } from '#core/protocol/http-head.ts';
import { LISTS, type ListName } from '#core/protocol/lists.ts';
import { isModern, type Revision } from '#core/protocol/revisions.ts';
import type { Run } from '#core/protocol/run.ts';
import type { Recording } from '#core/trace/recording.ts';
import { type Answer, answered, answerOf, Unchecked } from './answer.ts';

/** The longest silence on a list or a read, unless the user set one. */
const REQUEST_MS = 10_000;
/** A probe asks for no work, so it gets this and a multiple of the slowest ordinary reply. */
const PROBE_MS = 3000;
const SLOWNESS_FACTOR = 3;

/** The rules pass over the reply, and a refusal is no failure. Also for a repeat, whose faults are counted already. */
export const UNJUDGED = FLAG.probe | FLAG.irregular;

export interface ProberOptions {
  /** As the user gave it, with the transport that was detected. */
  config: ServerConfig;
  /** How long a further connection may take. */
  openingMs: number;
  /** How many listed resources to read. */
  sample: number;
  meta?: JsonObject;
  signal?: AbortSignal;
  onProgress(detail: string): void;
}

/** Sends the audit's requests in one revision, keeps what they taught, and connects again after a mishap. */
export class Prober {
  readonly connection: Connection;
  readonly recording: Recording;
  readonly options: ProberOptions;
  /** The first connection, whose handshake stands for all. */
  readonly first: Run;
  readonly revision: Revision;
  readonly modern: boolean;
  readonly transport: TransportKind;
  /** The first walk through each declared list. */
  readonly listings: Partial<Record<ListName, Listing>> = {};
  /** A resource that was read without fault. */
  readable: string | undefined;
  /** The last response head, by the method of its request. */
  readonly heads = new Map<string | undefined, HttpHead & { frame: number }>();
  /** The notifications that came, by method. */
  readonly notified = new Set<string | undefined>();
  /** Why the server cannot be reached any more. */
  gone: string | undefined;
  readonly stop: () => void;
  #slowestMs = 0;
  #last: Answer | undefined;
  #unanswered = false;

  /** On a connection that is ready. */
  constructor(connection: Connection, options: ProberOptions) {
    this.connection = connection;
    this.recording = connection.recording;
    this.options = options;
    this.first = connection.run;
    this.revision = this.first.revision as Revision;
    this.modern = isModern(this.revision);
    this.transport = this.first.target.transport;
    this.#limitRequests();
    this.stop = this.recording.model.observe(({ frame, head, stream, index, kind, method }) => {
      if (frame.direction !== 'in' || stream?.aside) return;
      if (head && stream?.exchanges.length === 0) this.heads.set(stream.request.method, { ...head, frame: index });
      else if (head && stream?.request.method === 'POST') this.heads.set('POST', { ...head, frame: index });
      else if (kind === 'notification' && method?.endsWith('/list_changed')) this.notified.add(method);
    });
  }

  get probeMs(): number {
    return Math.min(this.options.config.timeoutMs || REQUEST_MS, PROBE_MS + SLOWNESS_FACTOR * this.#slowestMs);
  }

  declares(...path: string[]): boolean {
    return Boolean(at(this.first.capabilities, ...path));
  }

  /** Stops the check unless the capability is declared. */
  needs(capability: string): void {
    if (!this.declares(capability)) throw new Unchecked(`${capability} is not declared`);
  }

  entries(list: ListName): unknown[] {
    return this.listings[list]?.entries ?? [];
  }

  /** A cheap request that is known to work, so that a probe which changes one thing in it tests just that. */
  get control(): string {
    const [smallest] = Object.entries(this.listings)
      .filter(([, { state }]) => state === 'complete')
      .sort(([, a], [, b]) => a.entries.length - b.entries.length);
    if (!smallest) throw new Unchecked('it needs a list that works');
    return LISTS[smallest[0] as ListName].method;
  }

  /** An ordinary request. */
  async ask(method: string, params?: JsonObject, options: RequestOptions = {}): Promise<Answer> {
    const { meta, signal } = this.options;
    signal?.throwIfAborted();
    const sent = meta ? { ...params, _meta: { ...meta, ...objectAt(params, '_meta') } } : params;
    const began = this.recording.now();
    const reply = await this.connection.request(method, sent, options);
    signal?.throwIfAborted();
    const answer = answerOf(reply, (text) => this.recording.redact(text));
    if (answer.silent) this.#unanswered = true;
    else if (!options.flags) this.#slowestMs = Math.max(this.#slowestMs, this.recording.now() - began);
    this.#last = answer;
    return answer;
  }

  /** A request that the server is expected to refuse. */
  probe(method: string, params?: JsonObject, options: RequestOptions = {}): Promise<Answer> {
    // With no limit at all, somebody is at a breakpoint.
    const timeoutMs = this.options.config.timeoutMs === 0 ? 0 : this.probeMs;
    return this.ask(method, params, { flags: FLAG.probe, timeoutMs, ...options });
  }

  /** The control request, with other headers or `_meta` entries. Undefined leaves an entry out. */
  vary({ headers, meta }: { headers?: RequestOptions['headers']; meta?: JsonObject }): Promise<Answer> {
    return this.probe(this.control, meta && { _meta: meta }, { flags: UNJUDGED, headers });
  }

  async walk(list: ListName, flags = 0): Promise<Listing> {
    const { method } = LISTS[list];
    await this.ask(method, undefined, { flags });
    const listing = this.recording.model.catalogue.lists[list].latest as Listing;
    while (listing.state === 'loading') {
      this.options.onProgress(`${formatCount(listing.entries.length)} so far`);
      await this.ask(method, { cursor: listing.nextCursor }, { flags });
    }
    return listing;
  }

  report(
    rule: string,
    { frame }: { frame: number },
    message: string,
    more?: Pick<RecordedFinding, 'cause' | 'level'>,
  ): void {
    this.recording.note(findingEvent({ rule, frame, message, revision: this.revision, ...more }));
  }

  /** Reports `rule` unless the answer is an error with that code. `what` names the request. */
  expectCode(answer: Answer, code: number, rule: string, what: string): boolean {
    if (answered(answer).code === code) return true;
    this.report(rule, answer, `${what} got ${answer.got}, and not error ${code}.`);
    return false;
  }

  #limitRequests(): void {
    this.connection.config = { ...this.connection.config, timeoutMs: this.options.config.timeoutMs ?? REQUEST_MS };
  }

  /** A new connection in this revision. A `manual` one has had no handshake. */
  async reopen({ manual = false } = {}): Promise<void> {
    const { config, openingMs, signal } = this.options;
    signal?.throwIfAborted();
    this.connection.config = { ...config, revision: this.revision, manual, timeoutMs: config.timeoutMs ?? openingMs };
    this.#unanswered = false;
    try {
      await this.connection.open('restart');
    } catch (error) {
      if (error instanceof ConnectionError && !signal?.aborted) this.gone = error.message;
      throw error;
    }
    if (!manual) this.#limitRequests();
  }

  /** After a request that went unanswered the server may be stuck or dead, which must not fail the next check too. */
  async recover(): Promise<void> {
    await this.connection.settled;
    const { state, failure } = this.connection.run;
    if (this.gone || state === 'closed' || (state === 'ready' && !this.#unanswered)) return;
    const last = this.#last;
    try {
      await this.reopen();
    } finally {
      const cause = failure?.cause ?? this.gone;
      if (cause !== undefined && !this.options.signal?.aborted) {
        const { method = 'the handshake', subject, request = failure?.frame ?? 0 } = last?.exchange ?? {};
        const when = `${last?.silent ? 'during' : 'after'} ${method}${subject ? ` of ${subject}` : ''}`;
        const message = `The server went away ${when}. ${cause.split('\n', 1)[0]}`;
        this.report('lifecycle/died-on-request', { frame: request }, message, { cause: method });
      }
    }
  }
}
