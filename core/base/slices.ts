import { setImmediate } from 'node:timers/promises';
import { createContext, Script } from 'node:vm';

/** Work that yields wherever it can be paused. */
export type Work<Result> = Generator<void, Result>;

const SLICE_MS = 8;

/** Runs work to its end, letting the engine record and answer between slices of it. */
export async function inSlices<Result>(work: Work<Result>): Promise<Result> {
  for (let until = performance.now() + SLICE_MS; ; ) {
    const step = work.next();
    if (step.done) return step.value;
    if (performance.now() < until) continue;
    await setImmediate();
    until = performance.now() + SLICE_MS;
  }
}

const runJob = new Script('job()');
let jobContext: ReturnType<typeof createContext> | undefined;

/** For a library that cannot be paused and that some inputs make quadratic. Undefined when time ran out. */
export function withinTime<Result>(ms: number, job: () => Result): Result | undefined {
  jobContext ??= createContext();
  jobContext.job = job;
  try {
    return runJob.runInContext(jobContext, { timeout: ms }) as Result;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  } finally {
    jobContext.job = undefined;
  }
}
