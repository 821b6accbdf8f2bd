import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { literal } from './references.ts';
import type { StdioConfig } from './server-config.ts';

/** Whether the command line names, by a relative path, a script that is in `folder`. */
export const hasScriptIn = (folder: string, { command, args }: StdioConfig): boolean =>
  [command, ...args].some((word) => /\w[./\\]\w+$/.test(word) && !isAbsolute(word) && existsSync(join(folder, word)));

/** Makes paths that are relative to `folder` absolute. With `runsThere`, `folder` is the default `cwd`. */
export function anchored(config: StdioConfig, folder: string, runsThere: boolean): StdioConfig {
  const anchor = (path?: string): string | undefined =>
    !path || isAbsolute(path) || /^(?:\$\{|~|[A-Za-z]:[\\/])/.test(path) ? path : join(literal(folder), path);
  const cwd = anchor(config.cwd) || (runsThere ? literal(folder) : undefined);
  return { ...config, cwd, envFile: anchor(config.envFile) };
}
