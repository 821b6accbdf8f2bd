import { constants } from 'node:os';

const cleanups: (() => Promise<unknown>)[] = [];
let leaving = false;

/** Runs the clean-ups, then exits. A second call does not wait for them. */
export async function leave(code: number): Promise<never> {
  if (!leaving) {
    leaving = true;
    await Promise.allSettled(cleanups.map((cleanup) => cleanup()));
  }
  process.exit(code);
}

/** Whether a signal or a closed pipe is ending the command. Failures are then not reported. */
export const isLeaving = (): boolean => leaving;

export function onInterrupt(cleanup: () => Promise<unknown>): void {
  if (cleanups.push(cleanup) > 1) return;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.on(signal, () => leave(128 + constants.signals[signal]));
}
