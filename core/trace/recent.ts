import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { sondeHome } from '#core/home.ts';

export const tracesFolder = (): string => join(sondeHome(), 'traces');

/** Where a new trace goes that the user has not named. */
export function newTracePath(): string {
  mkdirSync(tracesFolder(), { recursive: true, mode: 0o700 });
  const stamp = new Date().toISOString().replace(/[:.]/g, '-');
  return join(tracesFolder(), `${stamp}-${process.pid}-${Math.random().toString(36).slice(2, 6)}.sonde`);
}
