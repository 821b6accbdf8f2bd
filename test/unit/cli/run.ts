import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { root } from '#test/servers/start.ts';
import { scratch } from '../scratch.ts';

/** The built command. `npm test` builds it first. */
export const CLI = join(root, 'dist/node/cli.js');

export const startSonde = (args: string[], env = {}) =>
  spawn(process.execPath, [CLI, ...args], {
    env: { ...process.env, SONDE_HOME: scratch(), SONDE_KEYCHAIN: 'off', ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });

export async function sonde(args: string[], env = {}) {
  const child = startSonde(args, env);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { stdout, stderr, code };
}

export const target = ({ command, args }: { command: string; args: string[] }) => ['--', command, ...args];
