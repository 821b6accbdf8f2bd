import { openSync } from 'node:fs';
import { messageOf } from '#core/base/display.ts';
import type { Secret } from '#core/config/secrets/names.ts';
import type { TraceEvent } from '#core/protocol/events.ts';
import { type Channel, type Direction, FLAG, type Frame } from '#core/protocol/frame.ts';
import { LIMITS } from '#core/protocol/limits.ts';
import { formatFirstLine } from '#core/trace/format.ts';
import { isBeingWritten, lockTrace } from '#core/trace/locks.ts';
import { newTracePath } from '#core/trace/recent.ts';
import type { FrameOptions } from '#core/trace/recording.ts';
import { Redactor } from '#core/trace/redactor.ts';
import { TraceFile } from '#core/trace/trace-file.ts';

export interface RecorderOptions {
  /** By default, a new file among the recent traces. */
  path?: string;
  secrets: Secret[];
  limits?: { traceBytes: number; traceFrames: number };
  /** Called once, with the reason, when recording stops before the tap does. */
  onStop(cause: string): void;
}

interface AppendOptions extends FrameOptions {
  /** The bytes lie within others for which `holdsSecret` was false. */
  searched?: boolean;
}

/**
 * Writes a tap's trace. Unlike a Recording it parses nothing and keeps nothing of a frame, so it can run for weeks.
 * No method throws: after any failure it records no more, and the traffic goes on.
 */
export class TapRecorder {
  redactor = new Redactor();
  path: string | undefined;
  /** Why nothing more is recorded, if so. */
  full: string | undefined;
  readonly #options: RecorderOptions;
  readonly #origin = performance.now();
  #file: TraceFile | undefined;
  #release: (() => void) | undefined;
  #frames = 0;
  #time = 0;
  #flush: NodeJS.Immediate | undefined;

  constructor(options: RecorderOptions) {
    this.#options = options;
    this.forgetLearnedSecrets();
    this.guard(() => {
      const path = options.path ?? newTracePath();
      if (options.path !== undefined && isBeingWritten(path)) throw new Error(`Another tap is writing ${path}.`);
      this.#file = new TraceFile(openSync(path, 'w', 0o600));
      this.#file.appendBytes(Buffer.from(formatFirstLine(Date.now())));
      this.#release = lockTrace(path, 'writing');
      this.path = path;
    });
  }

  /** Keeps only those that the tap was started with. */
  forgetLearnedSecrets(): void {
    this.redactor = new Redactor();
    for (const { name, value } of this.#options.secrets) {
      // A key of several lines reaches stderr as several frames.
      for (const part of [value, ...value.split(/\r?\n/)]) this.redactor.add(name, part);
    }
  }

  /** Runs work that serves only the recording, unless that has stopped. */
  guard(work: () => void): void {
    if (this.full !== undefined) return;
    try {
      work();
    } catch (error) {
      this.#stop(messageOf(error));
    }
  }

  now(): number {
    return performance.now() - this.#origin;
  }

  append(direction: Direction, channel: Channel, bytes: Uint8Array, options: AppendOptions = {}): void {
    const file = this.#file;
    if (!file) return;
    try {
      const { stream = 0, flags = 0, time = this.now() } = options;
      this.#time = Math.max(this.#time, time);
      const frame: Frame = { time: this.#time, direction, channel, stream, flags, bytes };
      const redacted = options.searched ? undefined : this.redactor.redactFrame(frame);
      file.append(redacted ? { ...frame, bytes: redacted, flags: flags | FLAG.redacted } : frame);
      if (file.failure) throw file.failure;
      const { traceBytes, traceFrames } = this.#options.limits ?? LIMITS;
      if (++this.#frames >= traceFrames || file.size >= traceBytes) throw new Error('The trace has reached its limit.');
      this.#flush ??= setImmediate(() => this.#flushNow());
    } catch (error) {
      this.#stop(messageOf(error));
    }
  }

  holdsSecret(bytes: Uint8Array): boolean {
    const frame: Frame = { time: 0, direction: 'in', channel: 'stdio', stream: 0, flags: 0, bytes };
    return this.redactor.redactFrame(frame) !== undefined;
  }

  note(event: TraceEvent, flags = 0): void {
    const stream = 'stream' in event ? event.stream : 0;
    this.append('local', 'event', Buffer.from(JSON.stringify(event)), { stream, flags });
  }

  #flushNow(): void {
    this.#flush = undefined;
    this.#file?.flush();
    if (this.#file?.failure) this.#stop(this.#file.failure.message);
  }

  #stop(cause: string): void {
    if (this.full !== undefined) return;
    const note: TraceEvent = { type: 'note', topic: 'tap', text: `The tap stopped recording here. ${cause}` };
    const bytes = Buffer.from(JSON.stringify(note));
    this.#file?.append({ time: this.#time, direction: 'local', channel: 'event', stream: 0, flags: 0, bytes });
    this.close();
    this.full = cause;
    this.#options.onStop(cause);
  }

  close(): void {
    this.full ??= 'The tap has ended.';
    try {
      this.#file?.close();
    } catch {
      // A network drive may report a failed write only now, when nothing can be done about it.
    }
    this.#file = undefined;
    this.#release?.();
  }
}
