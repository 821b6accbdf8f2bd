import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { openTraceFile } from '#core/trace/open-file.ts';
import type { Trace } from '#core/trace/trace.ts';
import { scratch as newFolder } from '../scratch.ts';

export const fixture = (name: string) => join(import.meta.dirname, '../../fixtures/traces', name);

/** A folder for this test, with SONDE_HOME inside it. */
export function scratch() {
  const folder = newFolder();
  vi.stubEnv('SONDE_HOME', join(folder, 'home'));
  onTestFinished(() => void vi.unstubAllEnvs());
  return (...names: string[]) => join(folder, ...names);
}

export async function read(path: string) {
  const trace = openTraceFile(path);
  onTestFinished(() => trace.close());
  await trace.readOn();
  return trace;
}

/** Every frame as it is stored, with its bytes as Latin-1 so that a difference is legible. */
export function framesOf(trace: Trace) {
  const { frames } = trace.model;
  return Array.from({ length: trace.length }, (_, frame) => ({
    time: frames.times.get(frame),
    direction: frames.direction(frame),
    channel: frames.channel(frame),
    stream: frames.streams.get(frame),
    flags: frames.flags.get(frame),
    text: trace.stored(frame).toString('latin1'),
  }));
}
