import { setImmediate, setTimeout } from 'node:timers/promises';

/** Work that yields wherever it can be paused. */
export type Work<Result> = Generator<void, Result>;

export function runNow<Result>(work: Work<Result>): Result {
  let step = work.next();
  while (!step.done) step = work.next();
  return step.value;
}

/** Runs work to its end, so that the process can record and answer between slices. `restMs` lengthens each pause. */
export async function inSlices<Result>(work: Work<Result>, { sliceMs = 8, restMs = 0 } = {}): Promise<Result> {
  for (let until = performance.now() + sliceMs; ; ) {
    const step = work.next();
    if (step.done) return step.value;
    if (performance.now() < until) continue;
    await (restMs > 0 ? setTimeout(restMs) : setImmediate());
    until = performance.now() + sliceMs;
  }
}
