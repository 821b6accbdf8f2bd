import { resolve } from 'node:path';
import envPaths from 'env-paths';

/** The folder for settings and traces. It may not exist yet. */
export function sondeHome(): string {
  const chosen = process.env.SONDE_HOME;
  return chosen ? resolve(chosen) : envPaths('sonde', { suffix: '' }).data;
}
