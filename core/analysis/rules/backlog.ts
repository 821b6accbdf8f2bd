import { inSlices, runNow, type Work } from '#core/base/slices.ts';

export type Job = Work<void>;

/** Checks wait this long, so that the window can fetch and show a reply first. */
const HEAD_START_MS = 60;
const SLICE_MS = 3;
/** Past this, the oldest frames are checked at once, so that a stream of large replies cannot pile up. */
const MAX_BYTES_HELD = 64 * 2 ** 20;

/** A multiple of four, so that each chunk of base64 is valid by itself. */
const CHUNK_LENGTH = 2 ** 19;

/** A long text in pieces, none of which ends within a surrogate pair. */
export function* chunksOf(text: string): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const splitsPair = (text.codePointAt(start + CHUNK_LENGTH - 1) ?? 0) > 0xffff;
    const end = start + CHUNK_LENGTH + Number(splitsPair);
    yield text.slice(start, end);
    start = end;
  }
}

/** Runs jobs in order, and any that they add. */
export function* runJobs(jobs: Job[]): Work<void> {
  for (; jobs[0]; yield) if (jobs[0].next().done) jobs.shift();
}

/** The deferred checks, in the order of their frames. */
export class Backlog {
  readonly #frames = new Set<{ jobs: Job[]; bytes: number }>();
  #bytes = 0;
  #timer: NodeJS.Timeout | undefined;
  #running: Promise<void> | undefined;

  get isEmpty(): boolean {
    return this.#frames.size === 0;
  }

  add(jobs: Job[], bytes: number): void {
    runNow(this.#work(MAX_BYTES_HELD));
    this.#frames.add({ jobs, bytes });
    this.#bytes += bytes;
    this.#timer ??= setTimeout(() => this.drain(), HEAD_START_MS);
  }

  drainNow(): void {
    runNow(this.#work(-1));
    this.clear();
  }

  async drain(): Promise<void> {
    while (!this.isEmpty) {
      this.#running ??= inSlices(this.#work(-1), { sliceMs: SLICE_MS }).finally(() => (this.#running = undefined));
      await this.#running;
    }
    this.clear();
  }

  clear(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#frames.clear();
    this.#bytes = 0;
  }

  *#work(bytesToKeep: number): Work<void> {
    for (const frame of this.#frames) {
      if (this.#bytes <= bytesToKeep) return;
      yield* runJobs(frame.jobs);
      // Another pass may have finished this frame during a pause.
      if (this.#frames.delete(frame)) this.#bytes -= frame.bytes;
    }
  }
}
