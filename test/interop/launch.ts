import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import type { HttpConfig, ServerConfig } from '#core/config/server-config.ts';
import type { Revision } from '#core/protocol/revisions.ts';

const HOST = '127.0.0.1';
const POLL_MS = 50;
const START_LIMIT_MS = 120_000;

export interface Command {
  command: string;
  args: string[];
  cwd: string;
}

export interface RunningServer {
  config: ServerConfig;
  stop(): Promise<void>;
  /** HTTP only: kills the server and starts it again on the same port. */
  restart?(): Promise<void>;
}

export interface Transport {
  name: string;
  /** The newest revision that the server speaks here in each era, oldest first. */
  revisions: Revision[];
  start(): Promise<RunningServer>;
}

/** The client spawns and ends a stdio server itself, so there is nothing to start or stop here. */
export function overStdio(revisions: Revision[], command: () => Command): Transport {
  return {
    name: 'stdio',
    revisions,
    start: async () => ({ config: { transport: 'stdio', ...command() }, stop: async () => {} }),
  };
}

export function overHttp(revisions: Revision[], command: (port: number) => Command): Transport {
  return { name: 'http', revisions, start: () => serve('http', '/mcp', command) };
}

export function overSse(revisions: Revision[], command: (port: number) => Command): Transport {
  return { name: 'sse', revisions, start: () => serve('sse', '/sse', command) };
}

async function serve(
  transport: HttpConfig['transport'],
  path: string,
  command: (port: number) => Command,
): Promise<RunningServer> {
  const port = await freePort();
  let kill = await listen(command(port), port);
  return {
    config: { transport, url: `http://${HOST}:${port}${path}` },
    stop: () => kill(),
    async restart() {
      await kill();
      kill = await listen(command(port), port);
    },
  };
}

/** Starts a server, waits until its port accepts connections, and returns what ends it. */
async function listen({ command, args, cwd }: Command, port: number): Promise<() => Promise<void>> {
  const child = spawn(command, args, { cwd, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  let running = true;
  const record = (text: unknown): void => {
    output += String(text);
  };
  child.on('error', record);
  child.stdout.on('data', record);
  child.stderr.on('data', record);

  // Asked politely, Spring Boot and uvicorn wait for open event streams to end.
  const signal = (): boolean => child.kill('SIGKILL');
  process.once('exit', signal);
  const closed = new Promise((resolve) => child.once('close', resolve)).then(() => {
    running = false;
    process.off('exit', signal);
  });
  const kill = (): Promise<void> => {
    signal();
    return closed;
  };

  const deadline = Date.now() + START_LIMIT_MS;
  while (!(await accepts(port))) {
    if (!running || Date.now() > deadline) {
      const what = running ? `took over ${START_LIMIT_MS / 1000} s to listen` : 'ended before it listened';
      await kill();
      throw new Error(`The server in ${cwd} ${what} on port ${port}. Its output:\n${output}`);
    }
    await delay(POLL_MS);
  }
  return kill;
}

/** Outside the range that systems hand out, where another program could be given it while the server starts. */
async function freePort(): Promise<number> {
  const port = randomInt(20_000, 32_000);
  const holder = createServer().listen(port, HOST);
  try {
    await once(holder, 'listening');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return freePort();
    throw error;
  }
  await once(holder.close(), 'close');
  return port;
}

async function accepts(port: number): Promise<boolean> {
  const socket = connect(port, HOST);
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
