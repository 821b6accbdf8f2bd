import { createContext, Script } from 'node:vm';

const runJob = new Script('job()');
let context: ReturnType<typeof createContext> | undefined;

/** Has V8 interrupt work that cannot yield, such as a backtracking regex. Undefined when time ran out. */
export function withinTime<Result>(ms: number, job: () => Result): Result | undefined {
  context ??= createContext();
  context.job = job;
  try {
    return runJob.runInContext(context, { timeout: ms }) as Result;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  } finally {
    context.job = undefined;
  }
}
