// Runs `playwright test` with the given arguments, on a virtual display where there is no real one.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { findRuntime, hasDisplay, projectRoot } from './runtime.ts';

/** With -displayfd, Xvfb claims a free display and reports it when ready, so parallel runs cannot collide. */
function startXvfb(): Promise<{ server: ChildProcess; display: string }> {
  const args = ['-displayfd', '3', '-screen', '0', '1920x1200x24', '-nolisten', 'tcp', '-noreset'];
  const server = spawn('Xvfb', args, { stdio: ['ignore', 'ignore', 'ignore', 'pipe'] });
  return new Promise((resolve, reject) => {
    const fail = (): void => reject(new Error('There is no display, and Xvfb did not start. Run "npm run setup".'));
    server.once('error', fail).once('exit', fail);
    (server.stdio[3] as Readable).once('data', (number) => resolve({ server, display: `:${String(number).trim()}` }));
  });
}

const { env } = findRuntime();
const xvfb = hasDisplay() ? undefined : await startXvfb();
try {
  const cli = fileURLToPath(import.meta.resolve('@playwright/test/cli'));
  const tests = spawn(process.execPath, [cli, 'test', ...process.argv.slice(2)], {
    cwd: projectRoot,
    env: xvfb ? { ...env, DISPLAY: xvfb.display } : env,
    stdio: 'inherit',
  });
  // Playwright closes its apps on SIGINT; outliving it lets the display be closed too.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => tests.kill('SIGINT'));
  const [code] = await once(tests, 'exit');
  process.exitCode = code ?? 1;
} finally {
  xvfb?.server.kill();
}
