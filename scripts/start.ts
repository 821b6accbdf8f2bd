// Builds Sonde and shows it on the demo server: in the window, or in the terminal where there is no display.
import { spawnSync } from 'node:child_process';
import { findRuntime, hasDisplay, projectRoot } from './runtime.ts';

const { env } = findRuntime();

function node(...args: string[]): void {
  const { status } = spawnSync(process.execPath, args, { cwd: projectRoot, env, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

function sonde(...args: string[]): void {
  console.log(`\n$ sonde ${args.join(' ')}`);
  node('dist/node/cli.js', ...args);
}

node('scripts/build.ts');
if (hasDisplay()) {
  sonde('open', '--demo');
} else {
  console.log('\nThere is no display for the window, so Sonde inspects the demo server in the terminal.');
  sonde('list', '--demo');
  sonde('read', 'desk://tickets/T-2', '--demo');
}
