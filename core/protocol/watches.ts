import { arrayAt, at, stringAt } from '#core/base/json/value.ts';
import type { Exchange } from './exchange.ts';
import { FLAG } from './frame.ts';
import { describeRefusal } from './lifecycle.ts';
import type { Seen } from './parsed-frame.ts';

export interface Watch {
  state: 'asked' | 'active' | 'refused' | 'dropped';
  /** Why it was refused or dropped. */
  cause?: string;
  /** The frames of the request, and of the last thing that happened to it. */
  request: number;
  frame: number;
  updates: number;
}

/** Stands in for a URI, for the modern subscription to list changes. No URI is empty. */
export const LIST_CHANGES = '';

function watchedBy(exchange: Exchange, filter: unknown = exchange.params?.notifications): string[] {
  if (exchange.method === 'resources/subscribe') return exchange.subject === undefined ? [] : [exchange.subject];
  if (exchange.method !== 'subscriptions/listen') return [];
  const uris = (arrayAt(filter, 'resourceSubscriptions') ?? []).filter((uri) => typeof uri === 'string');
  const lists = ['resources', 'tools', 'prompts'].some((name) => at(filter, `${name}ListChanged`) === true);
  return lists ? [...uris, LIST_CHANGES] : uris;
}

/** The state of each subscription, by URI. */
export class Watches {
  readonly byUri = new Map<string, Watch>();

  observe(seen: Seen): void {
    const { exchange, method, event } = seen;
    for (const settled of seen.settled) this.#onSettled(seen, settled);
    if (event?.type === 'exit' || event?.type === 'failure' || event?.type === 'close' || event?.type === 'connect') {
      for (const watch of this.byUri.values()) {
        if (watch.state === 'active') this.#set(seen, watch, 'dropped', 'The connection ended.');
      }
    } else if (seen.kind === 'request' && exchange && !(exchange.flags & FLAG.probe)) {
      for (const uri of watchedBy(exchange)) {
        this.byUri.set(uri, { state: 'asked', request: seen.index, frame: seen.index, updates: 0 });
      }
    } else if (method === 'notifications/resources/updated') {
      const watch = this.byUri.get(stringAt(seen.message, 'params', 'uri') ?? LIST_CHANGES);
      if (watch) watch.updates++;
    } else if (method === 'notifications/subscriptions/acknowledged') {
      const listen = exchange ?? seen.stream?.exchanges[0];
      if (!listen) return;
      const granted = new Set(watchedBy(listen, at(seen.message, 'params', 'notifications') ?? null));
      for (const [uri, watch] of this.#of(listen)) {
        if (granted.has(uri)) this.#set(seen, watch, 'active');
        else this.#set(seen, watch, 'refused', 'The acknowledgement leaves it out.');
      }
    }
  }

  #of(exchange: Exchange): [string, Watch][] {
    return watchedBy(exchange).flatMap((uri): [string, Watch][] => {
      const watch = this.byUri.get(uri);
      return watch?.request === exchange.request ? [[uri, watch]] : [];
    });
  }

  #set(seen: Seen, watch: Watch, state: Watch['state'], cause?: string): void {
    Object.assign(watch, { state, cause, frame: seen.index });
  }

  #onSettled(seen: Seen, exchange: Exchange): void {
    if (exchange.method === 'resources/unsubscribe' && exchange.state === 'ok')
      this.byUri.delete(exchange.subject ?? '');
    for (const [uri, watch] of this.#of(exchange)) {
      const byUser = seen.frame.direction === 'out' || (seen.event?.type === 'stream-end' && seen.event.byClient);
      if (exchange.state === 'cancelled' && byUser) this.byUri.delete(uri);
      else if (exchange.state === 'error') {
        this.#set(seen, watch, watch.state === 'asked' ? 'refused' : 'dropped', describeRefusal(exchange));
      } else if (exchange.state === 'ok' && exchange.method === 'resources/subscribe') this.#set(seen, watch, 'active');
      else if (watch.state !== 'refused') {
        this.#set(seen, watch, 'dropped', exchange.cause ?? 'The server ended the subscription.');
      }
    }
  }
}
