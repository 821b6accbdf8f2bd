import { Findings, type FindingsOptions } from '#core/analysis/rules/findings.ts';
import { type Channel, type Direction, FLAG, type Frame } from '#core/protocol/frame.ts';
import { formatHead } from '#core/protocol/http-head.ts';
import { TraceModel } from '#core/protocol/model.ts';
import { isModern, META, type Revision } from '#core/protocol/revisions.ts';
import type { Recording } from '#core/trace/recording.ts';

type Json = Record<string, unknown>;

export interface Setting {
  revision?: Revision;
  transport?: 'stdio' | 'http' | 'sse';
  capabilities?: Json;
  clientCapabilities?: Json;
  /** Leaves the handshake to the example. */
  unopened?: boolean;
  tap?: boolean;
}

export type Play = (script: Script) => unknown;

/** `fail` draws the rule and no other, but for those in `also`; `pass` is a near miss that draws none of it. */
export interface Example extends Setting {
  pass: Play | Play[];
  fail: Play | Play[];
  also?: string[];
}

export const MODERN = '2026-07-28';
export const SERVER_INFO = { name: 'desk', version: '1' };
export const JSON_TYPE = { 'Content-Type': 'application/json' };
export const SSE_TYPE = { 'Content-Type': 'text/event-stream', 'X-Accel-Buffering': 'no' };
const ALL_CAPABILITIES = {
  resources: { subscribe: true, listChanged: true },
  tools: { listChanged: true },
  prompts: { listChanged: true },
  logging: {},
};
const CACHEABLE = /\/list$|^resources\/read$|^server\/discover$/;

const bytesOf = (content: unknown) =>
  content instanceof Uint8Array
    ? content
    : Buffer.from(typeof content === 'string' ? content : JSON.stringify(content));

/** Writes the frames of a conversation into a model, as a wire would, with the rules looking on. */
export class Script {
  readonly model: TraceModel;
  readonly findings: Findings;
  readonly revision: Revision;
  readonly setting: Setting;
  time = 0;
  /** Of the last request, and of the last HTTP stream. */
  id = 0;
  stream = 0;
  method = '';
  /** For the frames that the client sends. */
  flags = 0;
  headers: Record<string, string> = {};
  #lastStream = 0;
  readonly #recording: Recording | undefined;

  constructor(setting: Setting = {}, options?: FindingsOptions, recording?: Recording) {
    this.#recording = recording;
    this.model = recording?.model ?? new TraceModel();
    this.findings = new Findings(this.model, options);
    this.setting = setting;
    this.revision = setting.revision ?? '2025-11-25';
  }

  get overHttp() {
    return (this.setting.transport ?? 'stdio') !== 'stdio';
  }

  start() {
    return this.setting.unopened ? this.connect() : this.reopen();
  }

  /** A new connection, whose server greets with these members. */
  reopen(greeting: Json = {}) {
    return this.connect().open(greeting);
  }

  connect() {
    const { transport = 'stdio', tap } = this.setting;
    const url = this.overHttp ? 'https://desk.test/mcp' : undefined;
    return this.event({ type: 'connect', target: { name: 'desk', transport, url }, reason: 'open', tap });
  }

  open(greeting: Json = {}) {
    const { capabilities = ALL_CAPABILITIES, clientCapabilities = {} } = this.setting;
    if (isModern(this.revision)) {
      return this.call('server/discover', {}, { supportedVersions: [this.revision], capabilities, ...greeting });
    }
    const protocolVersion = this.revision;
    const result = { protocolVersion, capabilities, serverInfo: SERVER_INFO, ...greeting };
    this.call('initialize', { protocolVersion, capabilities: clientCapabilities }, result);
    this.send({ jsonrpc: '2.0', method: 'notifications/initialized' });
    return this.overHttp ? this.head(202).end() : this;
  }

  frame(direction: Direction, channel: Channel, content: unknown, flags = 0) {
    const stream = channel === 'stdio' || channel === 'stderr' ? 0 : this.stream;
    return this.#add({ time: this.time, direction, channel, stream, flags, bytes: bytesOf(content) });
  }

  event(event: Json) {
    const stream = Number(event.stream ?? 0);
    return this.#add({
      time: this.time,
      direction: 'local',
      channel: 'event',
      stream,
      flags: 0,
      bytes: bytesOf(event),
    });
  }

  #add(frame: Frame) {
    if (this.#recording) this.#recording.append(frame.direction, frame.channel, frame.bytes, frame);
    else this.model.add(frame);
    return this;
  }

  wait(ms: number) {
    this.time += ms;
    return this;
  }

  irregular() {
    this.flags = FLAG.irregular;
    return this;
  }

  /** Opens an HTTP stream. */
  request(method: string, target = '/mcp', headers: Record<string, string> = {}) {
    this.stream = ++this.#lastStream;
    const all = Object.entries({ Host: 'desk.test', ...this.headers, ...headers });
    return this.frame('out', 'head', formatHead(`${method} ${target} HTTP/1.1`, all), this.flags);
  }

  head(status: number, headers: Record<string, string> = {}, flags = 0) {
    return this.frame('in', 'head', formatHead(`HTTP/1.1 ${status} Status`, Object.entries(headers)), flags);
  }

  body(content: unknown, flags = 0) {
    return this.frame('in', 'body', content, flags);
  }

  sse(content: unknown, fields = '') {
    return this.frame('in', 'sse', `${fields}data: ${bytesOf(content)}\n\n`);
  }

  end(more: Json = {}) {
    return this.event({ type: 'stream-end', stream: this.stream, ...more });
  }

  send(content: unknown) {
    if (this.overHttp) this.request('POST');
    return this.frame('out', this.overHttp ? 'body' : 'stdio', content, this.flags);
  }

  /** A line on stdout, or an event on the last stream. */
  line(content: unknown, flags = 0) {
    return this.overHttp ? this.sse(content) : this.frame('in', 'stdio', content, flags);
  }

  ask(method: string, params: Json = {}) {
    const modern = {
      [META.protocolVersion]: this.revision,
      [META.clientCapabilities]: this.setting.clientCapabilities ?? {},
    };
    const _meta = isModern(this.revision) ? { ...modern, ...(params._meta as Json) } : params._meta;
    this.method = method;
    return this.send({ jsonrpc: '2.0', id: ++this.id, method, params: { ...params, _meta } });
  }

  /** The reply to the last request, with the members that the revision demands of every result. */
  reply(result: Json = {}) {
    const cache = CACHEABLE.test(this.method) && !result.resultType ? { ttlMs: 0, cacheScope: 'private' } : {};
    const _meta = { [META.serverInfo]: SERVER_INFO, ...(result._meta as Json) };
    const whole = isModern(this.revision) ? { resultType: 'complete', ...cache, ...result, _meta } : result;
    return { jsonrpc: '2.0', id: this.id, result: whole };
  }

  deliver(message: unknown, status = 200) {
    return this.overHttp ? this.head(status, JSON_TYPE).body(message).end() : this.line(message);
  }

  answer(result: Json = {}) {
    return this.deliver(this.reply(result));
  }

  refuse(code: unknown, more: Json = {}, status = 200) {
    return this.deliver({ jsonrpc: '2.0', id: this.id, error: { code, message: 'No', ...more } }, status);
  }

  call(method: string, params: Json, result: Json) {
    return this.ask(method, params).answer(result);
  }

  notify(name: string, params?: unknown) {
    return this.line({ jsonrpc: '2.0', method: `notifications/${name}`, params });
  }

  serverAsks(method: string, params?: Json, id: unknown = 'r1') {
    return this.line({ jsonrpc: '2.0', id, method, params });
  }

  list() {
    this.findings.settle();
    return this.findings.list();
  }

  rules() {
    return [...new Set(this.list().map(({ rule }) => rule))].sort();
  }
}
