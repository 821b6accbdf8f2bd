export type Job = Iterator<unknown>;

/** Time for a reply to reach the window, and for the window to fetch what it shows. */
const HEAD_START_MS = 60;
const SLICE_MS = 3;
/** Past this, the oldest frames are checked at once, so that a stream of large replies cannot pile up. */
const MOST_BYTES_HELD = 64 * 2 ** 20;

/** Characters that are read between two chances to pause; a multiple of four, for the sake of base64. */
const STRETCH = 2 ** 19;

/** A long text in pieces, none of which ends within a surrogate pair. */
export function* stretchesOf(text: string): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const splitsPair = (text.codePointAt(start + STRETCH - 1) ?? 0) > 0xffff;
    const end = start + STRETCH + Number(splitsPair);
    yield text.slice(start, end);
    start = end;
  }
}

/** Runs jobs, and any that they add, until none is left or `deadline` has passed. Says whether none is left. */
export function work(jobs: Job[], deadline = Number.POSITIVE_INFINITY): boolean {
  while (jobs[0]) {
    if (jobs[0].next().done) jobs.shift();
    if (deadline !== Number.POSITIVE_INFINITY && performance.now() > deadline) break;
  }
  return jobs.length === 0;
}

/** The checks that wait for a quiet moment, in the order of their frames. */
export class Backlog {
  readonly #frames = new Set<{ jobs: Job[]; bytes: number }>();
  readonly #waiting: (() => void)[] = [];
  #bytes = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  get isEmpty(): boolean {
    return this.#frames.size === 0;
  }

  add(jobs: Job[], bytes: number): void {
    this.#run(Number.POSITIVE_INFINITY, MOST_BYTES_HELD);
    this.#frames.add({ jobs, bytes });
    this.#bytes += bytes;
    this.#wake(HEAD_START_MS);
  }

  settle(): void {
    this.#run(Number.POSITIVE_INFINITY, -1);
    this.clear();
  }

  /** Resolves once the slices have left nothing to do. */
  drained(): Promise<void> {
    if (this.isEmpty) return Promise.resolve();
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#wake(0);
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  clear(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#frames.clear();
    this.#bytes = 0;
    for (const resolve of this.#waiting.splice(0)) resolve();
  }

  #wake(delay: number): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#run(performance.now() + SLICE_MS, -1);
      if (this.isEmpty) this.clear();
      else this.#wake(0);
    }, delay);
  }

  #run(deadline: number, bytesToKeep: number): void {
    for (const frame of this.#frames) {
      if (this.#bytes <= bytesToKeep || !work(frame.jobs, deadline)) return;
      this.#frames.delete(frame);
      this.#bytes -= frame.bytes;
    }
  }
}
