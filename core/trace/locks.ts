import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { join, resolve } from 'node:path';
import { sondeHome } from '#core/base/home.ts';

// Processes that share SONDE_HOME tell each other which traces they use: a file named PID-N.USE holds a trace's path.

export type LockKind = 'reading' | 'writing';

const locksFolder = (): string => join(sondeHome(), 'traces', 'in-use');
const CLOCK_SLACK_MS = 60_000;
let lockCount = 0;

export function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Process ids are reused after a reboot. */
export const isSinceBoot = (epochMs: number): boolean => epochMs > Date.now() - uptime() * 1000 - CLOCK_SLACK_MS;

/** Locks only prevent pruning and help discovery, so failing to read or write one is not an error. */
function quietly(action: () => void): void {
  try {
    action();
  } catch {}
}

/** Marks a trace as in use, until the returned function is called or the process ends. */
export function lockTrace(path: string, use: LockKind): () => void {
  const marker = join(locksFolder(), `${process.pid}-${++lockCount}.${use}`);
  quietly(() => {
    mkdirSync(locksFolder(), { recursive: true, mode: 0o700 });
    writeFileSync(marker, resolve(path), { mode: 0o600 });
  });
  return () => quietly(() => rmSync(marker, { force: true }));
}

/** The traces in use, by absolute path. Removes the locks of dead processes. */
export function lockedTraces(): Map<string, LockKind> {
  const locked = new Map<string, LockKind>();
  const readLock = (name: string): void => {
    const marker = join(locksFolder(), name);
    if (isRunning(Number.parseInt(name, 10)) && isSinceBoot(statSync(marker).mtimeMs)) {
      const path = readFileSync(marker, 'utf8');
      if (path && locked.get(path) !== 'writing') locked.set(path, name.endsWith('.writing') ? 'writing' : 'reading');
    } else rmSync(marker);
  };
  quietly(() => {
    for (const name of readdirSync(locksFolder())) quietly(() => readLock(name));
  });
  return locked;
}

export const isBeingWritten = (path: string): boolean => lockedTraces().get(resolve(path)) === 'writing';
