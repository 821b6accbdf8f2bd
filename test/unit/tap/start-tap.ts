import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { root } from '#test/servers/start.ts';

export const SONDE = join(root, 'cli/main.ts');

/** `sonde tap ARGS`, with its output collected. */
export function startTap(args: string[], env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [SONDE, 'tap', ...args], { env: { ...process.env, ...env } });
  const chunks = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  for (const name of ['stdout', 'stderr'] as const) child[name].on('data', (chunk) => chunks[name].push(chunk));
  const received = (name: 'stdout' | 'stderr') => Buffer.concat(chunks[name]);
  const ended = once(child, 'close').then(([code, signal]) => ({
    code,
    signal,
    stdout: received('stdout').toString('latin1'),
    stderr: received('stderr').toString('latin1'),
  }));
  async function until(name: 'stdout' | 'stderr', size: number) {
    while (received(name).length < size) await once(child[name], 'data');
  }
  const stop = () => {
    child.kill('SIGTERM');
    return ended;
  };
  return { child, ended, until, stop, [Symbol.asyncDispose]: async () => void (await stop()) };
}

export async function startProxy(args: string[], env?: Record<string, string>) {
  const tap = startTap(args, env);
  const failed = tap.ended.then(({ stderr }) => Promise.reject(new Error(stderr)));
  const [url] = await Promise.race([once(createInterface({ input: tap.child.stdout }), 'line'), failed]);
  return { ...tap, url: url as string };
}
