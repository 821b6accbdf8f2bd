import { mkdtempSync, openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatCount } from '#core/base/display.ts';
import type { TraceEvent } from '#core/protocol/events.ts';
import { type Channel, type Direction, FLAG, type Frame } from '#core/protocol/frame.ts';
import { LIMITS } from '#core/protocol/limits.ts';
import type { ParsedFrame } from '#core/protocol/parsed-frame.ts';
import { formatFirstLine } from './format.ts';
import { Redactor } from './redactor.ts';
import { Trace } from './trace.ts';
import { TraceFile } from './trace-file.ts';

/** A file with no name, which the system removes however the process ends. */
function openNameless(): number {
  const folder = mkdtempSync(join(tmpdir(), 'sonde-'));
  const descriptor = openSync(join(folder, 'trace'), 'w+', 0o600);
  rmSync(folder, { recursive: true, force: true });
  return descriptor;
}

export interface FrameOptions {
  stream?: number;
  flags?: number;
  time?: number;
}

/** A trace that is being written. Each frame goes to the file before anything parses it. */
export class Recording extends Trace {
  readonly redactor = new Redactor();
  /** Called when the file can take no more. Frames stay readable in memory, so the caller must stop their source. */
  onFull: ((cause: string) => void) | undefined;
  readonly #origin = performance.now();
  #lastTime = 0;
  #lastStream = 0;
  #flush: NodeJS.Immediate | undefined;
  #closed = false;

  /** Without a path, the trace lasts only as long as this object. */
  constructor(path?: string) {
    super(new TraceFile(path === undefined ? openNameless() : openSync(path, 'w+', 0o600)), path);
    this.startedAt = Date.now();
    this.file.appendBytes(Buffer.from(formatFirstLine(this.startedAt)));
  }

  /** Milliseconds since the trace began, to the microsecond that the file keeps. */
  now(): number {
    return Math.round((performance.now() - this.#origin) * 1000) / 1000;
  }

  nextStream(): number {
    return ++this.#lastStream;
  }

  /** Why nothing more should be recorded, if so. */
  get full(): string | undefined {
    if (this.file.failure)
      return `The trace cannot be written: ${this.file.failure.message}. Free some space and restart.`;
    const requests = this.model.pairing.exchanges.length;
    if (this.file.size > LIMITS.traceBytes || this.length > LIMITS.traceFrames || requests > LIMITS.traceRequests) {
      return `The trace has reached its limit of ${LIMITS.traceBytes / 2 ** 30} GiB, ${formatCount(LIMITS.traceFrames)} frames or ${formatCount(LIMITS.traceRequests)} requests. Connect in a new tab to go on.`;
    }
    return undefined;
  }

  append(direction: Direction, channel: Channel, bytes: Uint8Array, options: FrameOptions = {}): ParsedFrame {
    // Times never run backwards, so that they can be searched.
    this.#lastTime = Math.max(this.#lastTime, options.time ?? this.now());
    const frame: Frame = {
      time: this.#lastTime,
      direction,
      channel,
      stream: options.stream ?? 0,
      flags: options.flags ?? 0,
      bytes,
    };
    const redacted = this.redactor.redactFrame(frame);
    if (redacted) {
      frame.flags |= FLAG.redacted;
      this.originals.set(this.length, Buffer.from(bytes));
    }
    const stored = redacted ? { ...frame, bytes: redacted } : frame;
    const offset = this.#closed ? 0 : this.file.append(stored);
    this.#flush ??= setImmediate(() => this.flush());
    return this.take(frame, offset, stored.bytes.length);
  }

  note(event: TraceEvent, flags = 0): ParsedFrame {
    const stream = 'stream' in event ? event.stream : 0;
    return this.append('local', 'event', Buffer.from(JSON.stringify(event)), { stream, flags });
  }

  flush(): void {
    clearImmediate(this.#flush);
    this.#flush = undefined;
    if (this.#closed) return;
    this.file.flush();
    const cause = this.full;
    if (cause) this.onFull?.(cause);
  }

  override close(): void {
    if (this.#closed) return;
    this.#closed = true;
    super.close();
  }
}
