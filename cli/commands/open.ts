import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { bundledFile } from '#core/base/bundled-file.ts';
import { messageOf } from '#core/base/display.ts';
import { EXIT } from '../exit.ts';
import { type TargetOptions, withTarget } from '../target.ts';
import { OPENING_VARIABLE, windowTargetOf } from '../window-target.ts';

const packageRoot = (): string =>
  join(dirname(bundledFile('cli')), import.meta.filename.endsWith('.ts') ? '..' : '../..');

function findElectron(): string {
  // Where the set-up script puts the runtime when the official one is out of reach.
  const fallback = join(packageRoot(), '.runtime', 'electron', 'electron');
  if (!process.env.ELECTRON_OVERRIDE_DIST_PATH && existsSync(fallback)) return fallback;
  try {
    // The package gives the executable's path, after downloading it on first use.
    return createRequire(import.meta.url)('electron') as string;
  } catch (error) {
    const cause = messageOf(error).split('\n')[0];
    throw new Error(
      `The window needs Electron: ${cause}\nSet ELECTRON_OVERRIDE_DIST_PATH to a folder that holds it. The other commands work without.`,
    );
  }
}

export const examples = ['sonde --demo', 'sonde -- node server.js', 'sonde failure.sonde'];

export function define(command: Command): void {
  withTarget(command)
    .description('open the window, on a server or a saved trace')
    .usage('[TARGET | FILE.sonde]')
    .argument('[url or file]');
}

export async function run([operand]: [string?], options: TargetOptions): Promise<number> {
  const target = await windowTargetOf(operand, options);
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    throw new Error('There is no display for the window. In a terminal, try: sonde list --demo');
  }
  const executable = findElectron();
  // Chromium refuses to sandbox as root, and the fallback runtime has no GL library.
  const flags = [
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ...(existsSync(join(dirname(executable), 'FALLBACK')) ? ['--disable-gpu'] : []),
  ];
  // Terminals inside Electron-based editors set ELECTRON_RUN_AS_NODE.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined, [OPENING_VARIABLE]: JSON.stringify(target) };
  const window = spawn(executable, [...flags, packageRoot()], { env, stdio: ['ignore', 'inherit', 'inherit'] });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => window.kill(signal));
  const [code] = await once(window, 'exit');
  return code === 0 ? EXIT.ok : EXIT.failed;
}
