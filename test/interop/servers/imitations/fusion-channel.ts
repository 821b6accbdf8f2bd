import type { ServerResponse } from 'node:http';
import { META } from '#core/protocol/revisions.ts';
import type { Call } from './endpoint.ts';

const REPLAY_LIMIT = 128;

interface Event {
  id: number;
  data: string;
}

/** The messages for one client: a session's GET stream, or one `subscriptions/listen`. */
export class Channel {
  readonly uris = new Set<string>();
  wantsListChanges = true;
  readonly #subscriptionId: Call['id'];
  #lastId = 0;
  #waiting: Event[] = [];
  #sent: Event[] = [];
  #stream: ServerResponse | undefined;

  constructor(subscriptionId?: Call['id']) {
    this.#subscriptionId = subscriptionId;
  }

  /** Keeps the notification until a stream is open. */
  notify(method: string, params: object): void {
    const _meta = this.#subscriptionId === undefined ? undefined : { [META.subscriptionId]: this.#subscriptionId };
    const data = JSON.stringify({ jsonrpc: '2.0', method, params: { ...params, _meta } });
    this.#waiting.push({ id: ++this.#lastId, data });
    this.#flush();
  }

  /** Takes over from any earlier stream, and first repeats what was sent after `lastEventId`. */
  attach(stream: ServerResponse, lastEventId = Number.POSITIVE_INFINITY): void {
    this.close();
    this.#stream = stream;
    stream.once('close', () => {
      if (this.#stream === stream) this.#stream = undefined;
    });
    stream.writeHead(200, { 'content-type': 'text/event-stream;charset=utf-8', 'cache-control': 'no-cache' });
    stream.write(': ping\n\n');
    this.#waiting.unshift(...this.#sent.filter(({ id }) => id > lastEventId));
    this.#flush();
  }

  close(): void {
    this.#stream?.end();
    this.#stream = undefined;
  }

  #flush(): void {
    if (!this.#stream) return;
    for (const { id, data } of this.#waiting) this.#stream.write(`id: ${id}\nevent: message\ndata: ${data}\n\n`);
    // Replayed events are remembered twice, as they are in Fusion.
    this.#sent = [...this.#sent, ...this.#waiting].slice(-REPLAY_LIMIT);
    this.#waiting = [];
  }
}
