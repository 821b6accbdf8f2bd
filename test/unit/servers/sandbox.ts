import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import type { Machine } from '#core/config/hosts/host.ts';
import { scratch } from '../scratch.ts';

/** A user's folders, with spaces and accents in their path, and a SONDE_HOME with no keychain. */
export function sandbox(environment: NodeJS.ProcessEnv = {}) {
  const root = scratch('sonde café ');
  const home = join(root, 'home');
  const cwd = join(root, 'project');
  mkdirSync(cwd);
  vi.stubEnv('SONDE_HOME', join(root, 'sonde'));
  vi.stubEnv('SONDE_KEYCHAIN', 'off');
  onTestFinished(() => void vi.unstubAllEnvs());
  const machine: Machine = { platform: 'linux', environment, home, appData: join(home, '.config'), cwd };
  const write = (path: string, contents: string | Uint8Array | object) => {
    const file = join(root, path);
    mkdirSync(dirname(file), { recursive: true });
    const isRaw = typeof contents === 'string' || contents instanceof Uint8Array;
    writeFileSync(file, isRaw ? contents : JSON.stringify(contents, null, 2));
    return file;
  };
  return { root, machine, write };
}

export const stdio = (settings: object = {}) => ({
  transport: 'stdio' as const,
  command: 'node',
  args: [],
  ...settings,
});
export const http = (settings: object = {}) => ({
  transport: 'http' as const,
  url: 'http://127.0.0.1:8080/mcp',
  ...settings,
});
