import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { PendingRequests } from '#core/client/pending-requests.ts';
import type { Exchange } from '#core/protocol/exchange.ts';
import type { ParsedFrame } from '#core/protocol/parsed-frame.ts';
import { newRun } from '#core/protocol/run.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function waitFor(limits: { idleMs: number; totalMs: number }) {
  const causes: string[] = [];
  const waiting = new PendingRequests((_, cause) => causes.push(cause));
  const exchange = {
    method: 'tools/call',
    run: { ...newRun(0, { name: '', transport: 'stdio' }), initializedSent: true },
  } as Exchange;
  void waiting.wait(exchange, { frame: 0, delivered: Promise.resolve() }, limits);
  const progressFor = (ms: number) => {
    for (let passed = 0; passed < ms; passed += 500) {
      vi.advanceTimersByTime(500);
      waiting.observe({ method: 'notifications/progress', exchange, settled: [] } as unknown as ParsedFrame);
    }
  };
  return { causes, waiting, progressFor };
}

test('progress extends the idle limit, and not the total one', () => {
  const { causes, progressFor } = waitFor({ idleMs: 1000, totalMs: 5000 });
  progressFor(3000);
  expect(causes).toEqual([]);
  progressFor(2000);
  expect(causes).toEqual(['No reply within the total limit of 5.00 s on tools/call.']);
});

test('nothing times out while the user is being asked', () => {
  const { causes, waiting } = waitFor({ idleMs: 1000, totalMs: 0 });
  waiting.pauses++;
  vi.advanceTimersByTime(10_000);
  expect(causes).toEqual([]);
  waiting.pauses--;
  vi.advanceTimersByTime(1000);
  expect(causes).toEqual(['No reply or progress for 1.00 s on tools/call.']);
});
