import { Column } from '#core/base/column.ts';
import { oneLine } from '#core/base/display.ts';
import { toText } from '#core/base/utf8.ts';
import { Catalogue } from './catalogue.ts';
import { batchPart, classify } from './classify.ts';
import type { Exchange } from './exchange.ts';
import { FLAG, type Frame } from './frame.ts';
import { FrameIndex } from './frame-index.ts';
import { followLifecycle, runFrom } from './lifecycle.ts';
import { Pairing } from './pairing.ts';
import type { HttpStream, Observer, Seen } from './parsed-frame.ts';
import { newRun, type Run } from './run.ts';
import { Watches } from './watches.ts';

/** A line of the Errors pane: an exchange that failed, or else the frame of a failure or a stray error. */
export interface Failure {
  frame: number;
  exchange?: Exchange;
}

/** Everything that is derived from frames. It is the same for a live connection, a tap and an opened file. */
export class TraceModel {
  readonly frames = new FrameIndex();
  readonly pairing = new Pairing();
  readonly catalogue = new Catalogue();
  readonly watches = new Watches();
  readonly runs: Run[] = [];
  /** The frames of the server's notifications. */
  readonly notifications = new Column();
  /** The frames of stderr, and of stdout lines that are no message. */
  readonly output = new Column();
  readonly failures: Failure[] = [];
  /** The current run. Bare JSON-RPC lines have no `connect` event, so there is one from the start. */
  run: Run = newRun(0, { name: 'trace', transport: 'stdio' });
  readonly #streams = new Map<number, HttpStream>();
  #observers: Observer[] = [];

  /** Calls `observer` for each further frame, after the model has taken it in. It must not add frames itself. */
  observe(observer: Observer): () => void {
    this.#observers = [...this.#observers, observer];
    return () => {
      this.#observers = this.#observers.filter((each) => each !== observer);
    };
  }

  exchangeOf(frame: number): Exchange | undefined {
    return this.pairing.exchanges[this.frames.exchanges.get(frame)];
  }

  runOf(frame: number): Run {
    return this.runs.findLast((run) => run.firstFrame <= frame) ?? this.run;
  }

  add(frame: Frame): Seen {
    const stream = frame.stream === 0 ? undefined : this.#streams.get(frame.stream);
    const seen = classify(frame, this.frames.length, this.run, stream);
    if (seen.event?.type === 'connect') {
      this.run = runFrom(seen.event, seen.index, this.runs.at(-1));
      seen.run = this.run;
    }
    if (this.runs.at(-1) !== this.run) this.runs.push(this.run);
    if (frame.stream !== 0) this.#followStream(seen);
    this.#derive(seen);
    if (!seen.message) seen.exchange ??= seen.stream?.exchanges[0];
    this.frames.add(seen);
    this.#publish(seen);
    if (seen.kind === 'batch') this.#addParts(seen);
    if (seen.event?.type === 'stream-end') this.#streams.delete(frame.stream);
    return seen;
  }

  #addParts(batch: Seen): void {
    (batch.value as unknown[]).forEach((value, position) => {
      const part = batchPart(batch, value, [position]);
      this.#derive(part);
      if (part.exchange && position === 0) this.frames.exchanges.set(batch.index, part.exchange.ordinal);
      this.#publish(part);
    });
  }

  #followStream(seen: Seen): void {
    const { frame, head, event } = seen;
    const aside = (frame.flags & FLAG.aside) !== 0;
    if (head && frame.direction === 'out') {
      seen.stream = { request: head, requestFrame: seen.index, aside, exchanges: [] };
      this.#streams.set(frame.stream, seen.stream);
    }
    const { stream } = seen;
    if (!stream) return;
    if (head && frame.direction === 'in') Object.assign(stream, { response: head, aside });
    else if (event?.type === 'resume') {
      const resumed = [...this.pairing.pending].find(({ request }) => request === event.request);
      if (resumed) stream.exchanges.push(resumed);
    } else if (frame.channel === 'body' && frame.direction === 'out') {
      stream.sent = { kind: seen.kind, method: seen.method };
    } else if (frame.channel === 'body') stream.bodyStart = oneLine(toText(frame.bytes.subarray(0, 1200)).trim(), 600);
  }

  #derive(seen: Seen): void {
    const { kind, frame, run } = seen;
    const failure = run.failure;
    this.pairing.observe(seen);
    followLifecycle(seen);
    this.catalogue.observe(seen);
    this.watches.observe(seen);

    if (frame.direction === 'in') {
      if (kind === 'notification') this.notifications.push(seen.index);
      else if (kind === 'stderr' || (frame.channel === 'stdio' && (kind === 'junk' || kind === 'invalid'))) {
        this.output.push(seen.index);
      } else if (kind === 'error' && !seen.exchange && seen.stream?.request.method !== 'GET') {
        this.failures.push({ frame: seen.index });
      }
    } else if (kind === 'request' && seen.stream && seen.exchange) {
      this.frames.exchanges.set(seen.stream.requestFrame, seen.exchange.ordinal);
    }
    // Python servers end each open subscription with an error when their stdin is closed.
    const counts = (exchange: Exchange): boolean =>
      isFailure(exchange) && !(run.state === 'stopping' && exchange.method === 'subscriptions/listen');
    const failed = seen.settled.length === 0 ? seen.settled : seen.settled.filter(counts);
    for (const exchange of failed) this.failures.push({ frame: seen.index, exchange });
    if (failed.length === 0 && run.failure !== failure) this.failures.push({ frame: seen.index });
  }

  #publish(seen: Seen): void {
    for (const observer of this.#observers) observer(seen);
    for (const exchange of seen.settled) exchange.params = undefined;
  }
}

/** Whether the client's request failed. A probe that is refused has only been answered. */
const isFailure = ({ direction, flags, state, toolError }: Exchange): boolean =>
  direction === 'out' && !(flags & FLAG.probe) && (state === 'error' || state === 'lost' || toolError);
