import { at, type JsonObject, objectAt, stringAt } from '#core/base/json/value.ts';
import { FLAG } from '#core/protocol/frame.ts';
import { headerOf } from '#core/protocol/http-head.ts';
import type { HttpStream, Seen } from '#core/protocol/parsed-frame.ts';
import { isRevision, META, type Revision } from '#core/protocol/revisions.ts';
import type { Run } from '#core/protocol/run.ts';

/** One client's dealings with the server. A run is one session, but a tapped run may hold several. */
export interface Session {
  /** The trace holds all of it from the start, and no other session's frames can be taken for its own. */
  whole: boolean;
  /** The client has sent something irregular, which may draw replies that pair with nothing. */
  disturbed: boolean;
  /** The client has sent `notifications/initialized`. */
  initialized: boolean;
  revision: Revision | undefined;
  capabilities: JsonObject | undefined;
  /** As declared in `initialize`. */
  clientCapabilities: JsonObject | undefined;
}

const newSession = (whole: boolean): Session => ({
  whole,
  disturbed: false,
  initialized: false,
  revision: undefined,
  capabilities: undefined,
  clientCapabilities: undefined,
});

/** State that a rule keeps for each session, stream or exchange, and that goes when that does. */
export function keptPer<Key extends object, State>(create: () => State): (key: Key) => State {
  const states = new WeakMap<Key, State>();
  return (key) => {
    let state = states.get(key);
    if (state === undefined) {
      state = create();
      states.set(key, state);
    }
    return state;
  };
}

/** The revision that a modern request names for itself. */
export function revisionNamedBy(params: JsonObject | undefined): Revision | undefined {
  const version = params?._meta === undefined ? undefined : at(params._meta, META.protocolVersion);
  return isRevision(version) ? version : undefined;
}

/** Tells which session each frame belongs to, and keeps what was agreed in it. */
export class Sessions {
  #run: Run | undefined;
  #current = newSession(false);
  #opened = false;
  readonly #byId = new Map<string, Session>();
  readonly #byStream = new WeakMap<HttpStream, Session>();

  follow(seen: Seen): Session {
    const { run, stream, frame } = seen;
    if (run !== this.#run) {
      this.#run = run;
      this.#opened = false;
      this.#byId.clear();
      // A host may have begun before an HTTP tap did, and bare lines may start anywhere.
      this.#current = newSession(seen.event?.type === 'connect' && (!run.tap || run.target.transport === 'stdio'));
    }
    if (frame.direction === 'out' && seen.method === 'initialize' && seen.kind === 'request') this.#open(seen);
    const session = run.tap && stream ? this.#ofStream(stream) : this.#current;
    if (frame.direction === 'out') {
      if (seen.method === 'notifications/initialized') session.initialized = true;
      if (session.revision === undefined && run.state === 'ready' && revisionNamedBy(seen.exchange?.params)) {
        session.revision = run.revision;
      }
    } else if (seen.kind === 'result') this.#greet(seen, session);
    return session;
  }

  #open({ run, stream, exchange, frame }: Seen): void {
    if (this.#current.revision !== undefined && frame.flags & (FLAG.irregular | FLAG.probe)) return;
    const shared = run.tap && run.target.transport !== 'stdio';
    if (run.tap || !this.#current.whole) this.#current = newSession(!(shared && this.#opened));
    this.#opened = true;
    this.#current.clientCapabilities = objectAt(exchange?.params, 'capabilities');
    if (stream) this.#byStream.set(stream, this.#current);
  }

  #greet({ index, run, method, stream, message }: Seen, session: Session): void {
    // A tapped host's later `server/discover` leaves the run as it is, but still tells the capabilities.
    if (run.greetingFrame !== index && method !== 'server/discover') return;
    const version = method === 'initialize' ? stringAt(message, 'result', 'protocolVersion') : run.revision;
    if (run.greetingFrame === index) session.revision = isRevision(version) ? version : undefined;
    else if (!run.tap || session.clientCapabilities) return;
    session.capabilities = objectAt(message, 'result', 'capabilities');
    const id = headerOf(stream?.response, 'mcp-session-id');
    if (id === undefined || !run.tap) return;
    // A trace holds one placeholder for all ids, if they were taken for secrets.
    session.whole = !this.#byId.has(id);
    this.#byId.set(id, session);
  }

  #ofStream(stream: HttpStream): Session {
    const known = this.#byStream.get(stream);
    if (known) return known;
    const id = headerOf(stream.request, 'mcp-session-id');
    if (id === undefined) return this.#current;
    const session = this.#byId.get(id) ?? newSession(false);
    this.#byId.set(id, session);
    this.#byStream.set(stream, session);
    return session;
  }
}
