import { isObject } from '#core/base/json/value.ts';
import type { Exchange } from '#core/protocol/exchange.ts';
import { FLAG } from '#core/protocol/frame.ts';
import { isSuccess } from '#core/protocol/http-head.ts';
import type { HttpStream, Seen } from '#core/protocol/parsed-frame.ts';
import { isModern } from '#core/protocol/revisions.ts';
import { revisionNamedBy, type Session } from './conversation.ts';

/** Statuses that come before any look at the message, so they say the same whatever was asked. */
const TURNED_AWAY = new Set<number | undefined>([301, 302, 303, 307, 308, 401, 403]);
const ALLOWED_BEFORE_HANDSHAKE = new Set(['initialize', 'ping', 'server/discover']);

/** Whether the client broke the rules with this frame. */
function isIrregular({ frame, kind, message, exchange, method }: Seen, session: Session): boolean {
  if (frame.flags & FLAG.irregular || kind === 'junk' || kind === 'invalid' || kind === 'blank') return true;
  if (kind === 'batch') return session.revision !== '2025-03-26';
  if (!message) return false;
  if (message.jsonrpc !== '2.0' || (message.params !== undefined && !isObject(message.params))) return true;
  if (kind !== 'request') return false;
  if (typeof message.id !== 'string' && !Number.isInteger(message.id)) return true;
  if (method?.startsWith('notifications/')) return true;
  if (revisionNamedBy(exchange?.params)) return session.revision !== undefined && !isModern(session.revision);
  if (isModern(session.revision)) return true;
  return session.whole && session.revision === undefined && !ALLOWED_BEFORE_HANDSHAKE.has(method as string);
}

/** A server may turn down a handshake in any way. To any other probe, its JSON-RPC reply is judged as usual. */
function topicAfterProbe({ kind, stream }: Seen, { method, state }: Exchange, session: Session): string | undefined {
  if (method === 'server/discover') return state === 'ok' && isModern(session.revision) ? kind : undefined;
  const refused = kind === 'error' || state === 'error' || (stream && !isSuccess(stream.response?.status));
  if (method === 'initialize') return refused || isModern(session.revision) ? undefined : kind;
  return refused && kind !== 'error' ? undefined : kind;
}

/** Decides which frames the server is to answer for: not those that irregular traffic or a probe drew from it. */
export class Blame {
  readonly #irregular = new WeakSet<Exchange | HttpStream>();
  readonly #pendingIds = new WeakMap<Session, Map<unknown, Exchange>>();
  #irregularBatch = -1;

  /** What the rules are to take a frame for; nothing, if they are to pass over it. */
  topicOf(seen: Seen, session: Session): string | undefined {
    const { frame, stream, kind, pairing } = seen;
    if (frame.direction === 'out') {
      this.#noteSent(seen, session);
      return 'sent';
    }
    if (frame.flags & FLAG.irregular || (stream && this.#irregular.has(stream))) return undefined;
    if (kind !== 'event' && (frame.flags & FLAG.aside || TURNED_AWAY.has(seen.head?.status))) return 'aside';
    if (stream?.aside) return undefined;
    if (pairing !== undefined && pairing !== 'answer' && pairing !== 'late' && session.disturbed) return undefined;

    const exchange = seen.exchange ?? stream?.exchanges[0];
    // An error without an id, while the revision is unknown, is how some servers refuse the detection probe.
    if (!exchange) return kind === 'error' && session.whole && session.revision === undefined ? undefined : kind;
    if (this.#irregular.has(exchange)) return undefined;
    return exchange.flags & FLAG.probe ? topicAfterProbe(seen, exchange, session) : kind;
  }

  #noteSent(seen: Seen, session: Session): void {
    const { exchange, stream, kind } = seen;
    if (seen.frame.flags & FLAG.aside) return;
    const clashes = kind === 'request' && exchange !== undefined && this.#reusesId(exchange, session);
    if (!clashes && seen.index !== this.#irregularBatch && !isIrregular(seen, session)) return;
    session.disturbed = true;
    if (kind === 'batch') this.#irregularBatch = seen.index;
    if (kind === 'request' && exchange) this.#irregular.add(exchange);
    if (stream) this.#irregular.add(stream);
  }

  /** Two requests under way with one id make either reply look wrong. */
  #reusesId(exchange: Exchange, session: Session): boolean {
    const byId = this.#pendingIds.get(session) ?? new Map<unknown, Exchange>();
    this.#pendingIds.set(session, byId);
    const other = byId.get(exchange.id);
    byId.set(exchange.id, exchange);
    if (other?.state !== 'pending' || exchange.stream !== 0) return false;
    this.#irregular.add(other);
    return true;
  }
}
