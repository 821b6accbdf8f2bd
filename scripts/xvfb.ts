import { type ChildProcess, spawn } from 'node:child_process';
import type { Readable } from 'node:stream';

/** With -displayfd, Xvfb claims a free display and reports it when ready, so parallel runs cannot collide. */
export function startXvfb(): Promise<{ server: ChildProcess; display: string }> {
  const args = ['-displayfd', '3', '-screen', '0', '1920x1200x24', '-nolisten', 'tcp', '-noreset'];
  const server = spawn('Xvfb', args, { stdio: ['ignore', 'ignore', 'ignore', 'pipe'] });
  return new Promise((resolve, reject) => {
    const fail = (): void => reject(new Error('There is no display, and Xvfb did not start. Run "npm run setup".'));
    server.once('error', fail).once('exit', fail);
    (server.stdio[3] as Readable).once('data', (number) => resolve({ server, display: `:${String(number).trim()}` }));
  });
}
