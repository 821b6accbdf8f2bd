import { mkdirSync } from 'node:fs';
import { readdir, rm, stat, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { sondeHome } from '#core/base/home.ts';
import { isRunning, isSinceBoot, lockedTraces } from './locks.ts';

/** Applies to the traces that Sonde named itself. Documented in docs/trace-format.md. */
const TRACE_BUDGET = { bytes: 2_000_000_000, files: 500 };

const GENERATED_NAME = /^\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z-(\d+)-[a-z\d]*\.sonde$/;
const KEPT = '.kept';

export const tracesFolder = (): string => join(sondeHome(), 'traces');

/** A path for a new trace that the user has not named. */
export function newTracePath(): string {
  mkdirSync(tracesFolder(), { recursive: true, mode: 0o700 });
  const stamp = new Date().toISOString().replace(/[:.]/g, '-');
  return join(tracesFolder(), `${stamp}-${process.pid}-${Math.random().toString(36).slice(2, 6)}.sonde`);
}

/** Exempts a saved trace from pruning, even if its name looks generated. */
export async function keepTrace(path: string): Promise<void> {
  if (GENERATED_NAME.test(basename(path))) await writeFile(path + KEPT, '', { mode: 0o600 });
}

export interface TraceOnDisk {
  path: string;
  size: number;
  /** Epoch milliseconds. */
  changedAt: number;
}

export async function traceOnDisk(path: string): Promise<TraceOnDisk[]> {
  const found = await stat(path).catch(() => undefined);
  return found?.isFile() ? [{ path, size: found.size, changedAt: found.mtimeMs }] : [];
}

/** The traces in the folder, the last changed first. */
export async function tracesOnDisk(): Promise<(TraceOnDisk & { saved: boolean })[]> {
  const names = new Set(await readdir(tracesFolder()).catch(() => []));
  const paths = [...names].filter((name) => name.endsWith('.sonde')).map((name) => join(tracesFolder(), name));
  const isSaved = (name: string): boolean => !GENERATED_NAME.test(name) || names.has(name + KEPT);
  return (await Promise.all(paths.map(traceOnDisk)))
    .flat()
    .map((trace) => ({ ...trace, saved: isSaved(basename(trace.path)) }))
    .sort((a, b) => b.changedAt - a.changedAt);
}

/** Whether another process began this trace and still runs, so that it may write more. */
function hasOtherWriter({ path, changedAt }: TraceOnDisk): boolean {
  const pid = Number(GENERATED_NAME.exec(basename(path))?.[1]);
  return pid !== process.pid && isSinceBoot(changedAt) && isRunning(pid);
}

/** Deletes the oldest traces past the budget, but never the newest, a saved one or one in use. It never rejects. */
export async function pruneTraces(budget = TRACE_BUDGET): Promise<void> {
  const unsaved = (await tracesOnDisk()).filter(({ saved }) => !saved);
  let bytes = unsaved.reduce((sum, { size }) => sum + size, 0);
  let files = unsaved.length;
  for (const trace of unsaved.slice(1).reverse()) {
    if (bytes <= budget.bytes && files <= budget.files) return;
    if (lockedTraces().has(trace.path) || hasOtherWriter(trace)) continue;
    await rm(trace.path, { force: true }).catch(() => {});
    bytes -= trace.size;
    files--;
  }
}
