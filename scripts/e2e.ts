// Runs `playwright test` with the given arguments, on a virtual display where there is no real one.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { findRuntime, hasDisplay, projectRoot } from './runtime.ts';
import { startXvfb } from './xvfb.ts';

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
