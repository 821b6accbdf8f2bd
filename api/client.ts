import { isInteger } from 'lossless-json';
import { Findings } from '#core/analysis/rules/findings.ts';
import { isAtLeast } from '#core/analysis/rules/rule.ts';
import { formatDuration, messageOf, visible } from '#core/base/display.ts';
import { at, type JsonObject, stringAt } from '#core/base/json/value.ts';
import { Connection } from '#core/client/connection.ts';
import { setAnswerer } from '#core/client/inputs/answerer.ts';
import { type Answers, answererFrom } from '#core/client/inputs/from-data.ts';
import { fetchList } from '#core/client/lists.ts';
import { perform } from '#core/client/perform.ts';
import { unwatch, watch, watchListChanges } from '#core/client/subscriptions.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import { bytesOf, decodeItem } from '#core/content/item.ts';
import { Inbox } from '#core/jobs/scenario/inbox.ts';
import { callSubject, readSubject, valueIn } from '#core/jobs/scenario/subjects.ts';
import { isMap, isNumeric } from '#core/jobs/scenario/values.ts';
import type { Exchange } from '#core/protocol/exchange.ts';
import type { ListName } from '#core/protocol/lists.ts';
import { isModern } from '#core/protocol/revisions.ts';
import { isLive } from '#core/protocol/run.ts';
import { Recording } from '#core/trace/recording.ts';
import { endAtExit } from '#core/transport/stdio/end-at-exit.ts';
import type * as Api from './api.d.ts';

const WAIT_MS = 5000;

export class ServerError extends Error implements Api.ServerError {
  override readonly name = 'ServerError';
  readonly code: number;
  readonly data: Api.Data;

  constructor(message: string, code: number, data: unknown) {
    super(message);
    this.code = code;
    this.data = data;
  }
}

/** With a bigint for an integer that a number cannot hold. */
function native(value: unknown): Api.Data {
  if (isNumeric(value))
    return typeof value !== 'number' && isInteger(String(value)) ? BigInt(String(value)) : Number(String(value));
  if (Array.isArray(value)) return value.map(native);
  return isMap(value) ? Object.fromEntries(Object.entries(value).map(([key, each]) => [key, native(each)])) : value;
}

export class TestClient implements Api.Client {
  readonly #recording: Recording;
  readonly #connection: Connection;
  readonly #findings: Findings;
  readonly #inbox: Inbox;
  #closing: Promise<void> | undefined;

  constructor(config: ServerConfig, answers: Answers, trace: string | undefined) {
    this.#recording = new Recording(trace);
    this.#findings = new Findings(this.#recording.model, {
      validator: async () => (await import('#core/analysis/schema/validate.ts')).validate,
    });
    this.#inbox = new Inbox(this.#recording);
    this.#connection = new Connection(config, this.#recording, { onProcess: endAtExit });
    setAnswerer(this.#connection, answererFrom(answers));
  }

  async open(): Promise<this> {
    try {
      await this.#connection.open();
      await watchListChanges(this.#connection);
      return this;
    } catch (error) {
      await this.close();
      throw new Error(this.#safe(messageOf(error)));
    }
  }

  get server(): Api.Client['server'] {
    const { serverInfo, revision, capabilities } = this.#connection.run;
    return {
      name: stringAt(serverInfo, 'name'),
      version: stringAt(serverInfo, 'version'),
      revision: revision as Api.Revision,
      capabilities,
    };
  }

  /** For text that a test runner will print. */
  #safe(text: string): string {
    return visible(this.#recording.redact(text));
  }

  #resultOf({ method, state, interim, cause, response, responsePath }: Exchange): unknown {
    if (state === 'ok' && !interim) return valueIn(this.#recording, response, [...responsePath, 'result']);
    if (state !== 'error') throw new Error(this.#safe(`${method} got no final reply. ${cause ?? 'It was cancelled.'}`));
    const { code, message, data } = native(valueIn(this.#recording, response, [...responsePath, 'error']));
    throw new ServerError(this.#safe(`${method} failed with ${code}: ${message}`), code, data);
  }

  async #request(method: string, params?: JsonObject): Promise<unknown> {
    return this.#resultOf((await perform(this.#connection, method, params)).exchange);
  }

  /** Throws the server's error if `frame` belongs to a request that it refused, and else `cause`. */
  #fail(frame: number, cause: string): never {
    const exchange = this.#recording.model.exchangeOf(frame);
    if (exchange?.state === 'error') this.#resultOf(exchange);
    throw new Error(this.#safe(cause));
  }

  async list(list: ListName): Promise<Api.Data[]> {
    const { pages, problem } = await fetchList(this.#connection, list);
    if (problem) this.#fail(problem.frame, `The list cannot be finished. ${problem.cause}`);
    return pages.flatMap(({ frame, path }) => native(valueIn(this.#recording, frame, path)));
  }

  async read(uri: string): Promise<Api.ReadResult> {
    const result = await this.#request('resources/read', { uri });
    const first = at(result, 'contents', 0);
    return {
      ...native(first),
      ...native(result),
      get json() {
        return native(readSubject(result).json);
      },
      get bytes() {
        return bytesOf(decodeItem(first));
      },
    };
  }

  async call(name: string, args: JsonObject = {}): Promise<Api.CallResult> {
    const result = await this.#request('tools/call', { name, arguments: args });
    const subject = callSubject(result);
    return {
      isError: false,
      ...native(result),
      text: subject.text,
      get json() {
        return native(subject.json);
      },
    };
  }

  async send(method: string, params?: JsonObject): Promise<Api.Data> {
    return native(await this.#request(method, params));
  }

  async subscribe(uri: string): Promise<void> {
    const { state, request, cause = 'The server did not acknowledge it.' } = await watch(this.#connection, uri);
    if (state !== 'active') this.#fail(request, `There is no subscription to ${uri}. ${cause}`);
  }

  async unsubscribe(uri: string): Promise<void> {
    if (isModern(this.#connection.run.revision)) await unwatch(this.#connection, uri);
    else await this.#request('resources/unsubscribe', { uri });
  }

  async waitForNotification(
    method: string,
    { where, timeoutMs = WAIT_MS }: Api.WaitOptions = {},
  ): Promise<Api.Notification> {
    const inbox = this.#inbox;
    const arrival = this.#closing
      ? undefined
      : await inbox.claim(
          (each) => each.method === method && (where?.(native(inbox.paramsOf(each))) ?? true),
          timeoutMs,
        );
    if (arrival) return { method, params: native(inbox.paramsOf(arrival)) };
    const { run } = this.#connection;
    const when = isLive(run)
      ? `within ${formatDuration(timeoutMs)}.`
      : `before the connection ended. ${run.failure?.cause ?? ''}`;
    throw new Error(this.#safe(`No matching ${method} came ${when}`.trim()));
  }

  async findings(least: Api.Level = 'warning'): Promise<Api.Finding[]> {
    this.#findings.settle();
    await this.#findings.finish();
    return this.#findings
      .list()
      .filter(({ level }) => isAtLeast(level, least))
      .map(({ rule, level, message, fix, spec, frame, count }) => ({
        rule,
        level,
        message: this.#safe(message),
        fix,
        spec,
        frame,
        count,
      }));
  }

  close(): Promise<void> {
    this.#closing ??= this.#connection.close().then(async () => {
      await this.findings();
      this.#findings.close();
      this.#recording.close();
    });
    return this.#closing;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
