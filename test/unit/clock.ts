import { onTestFinished, vi } from 'vitest';

/** Stops this process's timers until the test ends. Gives the function that moves them on.  */
export function stopClock() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  return (ms: number) => void vi.advanceTimersByTime(ms);
}
