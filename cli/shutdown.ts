import { constants } from 'node:os';
import { endAtExit } from '#core/transport/stdio/end-at-exit.ts';

const cleanups = new Set<() => Promise<unknown>>();
let guarding = false;
let leaving = false;

/** Runs the clean-ups, then exits. A second call does not wait for them. */
export async function leave(code: number): Promise<never> {
  if (!leaving) {
    leaving = true;
    await Promise.allSettled([...cleanups].map((cleanup) => cleanup()));
  }
  process.exit(code);
}

/** Whether a signal or a closed pipe is ending the command, so that what fails now is no news. */
export const isLeaving = (): boolean => leaving;

function guard(): void {
  if (guarding) return;
  guarding = true;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.on(signal, () => leave(128 + constants.signals[signal]));
}

/** For `ConnectionOptions.onProcess`: a server has a process group of its own, so Ctrl+C does not reach it. */
export function trackProcess(pid: number, isRunning: boolean): void {
  guard();
  endAtExit(pid, isRunning);
}

/** Runs `cleanup` if the command is interrupted. Gives the function that withdraws it. */
export function onInterrupt(cleanup: () => Promise<unknown>): () => void {
  guard();
  cleanups.add(cleanup);
  return () => cleanups.delete(cleanup);
}
