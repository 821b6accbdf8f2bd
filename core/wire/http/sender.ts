import type { HttpConfig } from '#core/contract/server-config.ts';
import { type Header, type HttpHead, headerOf } from '#core/protocol/http-head.ts';
import { LIMITS } from '#core/protocol/limits.ts';
import type { Recording } from '#core/trace/recording.ts';
import { Network } from './network.ts';
import { type HttpEnd, type HttpRequest, type Transmission, type TransmitHooks, transmit } from './transmit.ts';

export interface Call extends Transmission {
  abort: () => void;
}

export interface CallOptions extends Omit<TransmitHooks, 'signal' | 'supersedes'> {
  /** They win over the usual and the configured headers; null leaves one out. */
  overrides?: Record<string, string | null>;
}

export function parseServerUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new Error(`The server's address must be a URL that starts with http:// or https://, and is: ${text}`);
}

/** Later headers replace earlier ones of the same name. */
const merged = (headers: [string, string | null][]): Header[] =>
  [...new Map(headers.map((header) => [header[0].toLowerCase(), header])).values()].filter(
    (header): header is Header => header[1] !== null,
  );

function redirectOf(request: HttpRequest, head: HttpHead): URL | undefined {
  const { status = 0 } = head;
  // After the other codes a client would turn a POST into a GET, and lose the message.
  const keepsMethod = status === 307 || status === 308 || (request.method === 'GET' && status >= 301 && status <= 303);
  const location = headerOf(head, 'location');
  if (!keepsMethod || location === undefined || !URL.canParse(location, request.url)) return undefined;
  const url = new URL(location, request.url);
  return url.protocol === 'https:' || url.protocol === request.url.protocol ? url : undefined;
}

/** Sends requests for one server: adds its configured headers, which stay on its origin, and follows redirects. */
export class Sender {
  readonly url: URL;
  readonly #configured: Header[];
  readonly #recording: Recording;
  readonly #network = new Network();
  readonly #open = new Set<Call>();

  constructor(config: HttpConfig, recording: Recording) {
    this.url = parseServerUrl(config.url);
    this.#recording = recording;
    const { username, password } = this.url;
    const basic = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64');
    const fromUrl: Header[] = username || password ? [['Authorization', `Basic ${basic}`]] : [];
    this.#configured = [...fromUrl, ...Object.entries(config.headers ?? {})];
  }

  #headersFor({ url, headers }: HttpRequest, overrides: CallOptions['overrides'] = {}): Header[] {
    if (url.origin === this.url.origin) return merged([...headers, ...this.#configured, ...Object.entries(overrides)]);
    return headers.filter(([name]) => name.toLowerCase() !== 'mcp-session-id');
  }

  send(first: HttpRequest, options: CallOptions = {}): Call {
    const controller = new AbortController();
    const attempt = (request: HttpRequest, redirects: number): Transmission => {
      let next: URL | undefined;
      const supersedes = (head: HttpHead): boolean => {
        next = redirects < LIMITS.redirects ? redirectOf(request, head) : undefined;
        return next !== undefined;
      };
      const headers = this.#headersFor(request, options.overrides);
      const hooks = { ...options, supersedes, signal: controller.signal };
      const { frame, done } = transmit(this.#recording, this.#network, { ...request, headers }, hooks);
      const follow = (end: HttpEnd): HttpEnd | Promise<HttpEnd> =>
        next && !end.aborted ? attempt({ ...request, url: next }, redirects + 1).done : end;
      return { frame, done: done.then(follow) };
    };
    const call: Call = { ...attempt(first, 0), abort: () => controller.abort() };
    this.#open.add(call);
    void call.done.then(() => this.#open.delete(call));
    return call;
  }

  async abortAll(): Promise<void> {
    const open = [...this.#open];
    for (const call of open) call.abort();
    await Promise.all(open.map((call) => call.done));
  }

  async close(): Promise<void> {
    await this.abortAll();
    this.#network.close();
  }
}
