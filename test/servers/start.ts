import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

export const root = join(import.meta.dirname, '../..');
export const DEMO = join(root, 'demo/main.ts');
export const MODERN_DESK = join(root, 'test/servers/modern-desk.ts');
export const EVERYTHING = join(root, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js');

/** The settings of a stdio server that is a Node script. */
export const nodeServer = (script: string, ...args: string[]) => ({
  transport: 'stdio' as const,
  command: process.execPath,
  args: [script, ...args],
});

async function running(args: string[], ready: 'stdout' | 'stderr', pattern: RegExp, env = {}) {
  const child = spawn(process.execPath, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  const line = await new Promise<string>((resolve, reject) => {
    createInterface({ input: child[ready] }).on('line', (text) => pattern.test(text) && resolve(text));
    child[ready === 'stdout' ? 'stderr' : 'stdout'].resume();
    void exited.then(() => reject(new Error(`${args.join(' ')} exited before it was ready`)));
  });
  return { line, stop };
}

/** Starts a script that prints its URL as its first line, such as the demo with --http. */
export async function startHttp(script: string, ...args: string[]) {
  const { line, stop } = await running([script, ...args], 'stdout', /^https?:/);
  return { url: line, stop, [Symbol.asyncDispose]: stop };
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as { port: number };
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** server-everything has no setting for its address, so a preloaded module keeps it to loopback. */
export async function startEverything(transport: 'http' | 'sse') {
  const port = await freePort();
  const args = [
    '--import',
    new URL('./loopback-only.ts', import.meta.url).href,
    EVERYTHING,
    transport === 'http' ? 'streamableHttp' : 'sse',
  ];
  const { stop } = await running(args, 'stderr', new RegExp(`port ${port}`), { PORT: String(port) });
  return { url: `http://127.0.0.1:${port}/${transport === 'http' ? 'mcp' : 'sse'}`, stop, [Symbol.asyncDispose]: stop };
}
