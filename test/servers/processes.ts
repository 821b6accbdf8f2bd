import { spawnSync } from 'node:child_process';

/** A process that has ended and only waits to be reaped does not count. */
export function isRunning(pid: number) {
  const state = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim();
  return state !== '' && !state.startsWith('Z');
}
