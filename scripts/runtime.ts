import { existsSync } from 'node:fs';
import path from 'node:path';

/** The Electron runtime that scripts/setup.mjs installed, and how to start it. */
export interface Runtime {
  folder: string;
  executable: string;
  /** The older Electron from conda-forge, which is meant for testing. */
  isFallback: boolean;
  /** This process's environment, with ELECTRON_OVERRIDE_DIST_PATH naming the runtime. */
  env: Record<string, string>;
  flags: string[];
}

export const projectRoot: string = path.resolve(import.meta.dirname, '..');

const EXECUTABLES: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'Electron.app/Contents/MacOS/Electron',
  win32: 'electron.exe',
};

function runtimeFolder(): string {
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  if (override) return path.resolve(override);
  const official = path.join(projectRoot, 'node_modules', 'electron');
  return existsSync(path.join(official, 'path.txt'))
    ? path.join(official, 'dist')
    : path.join(projectRoot, '.runtime', 'electron');
}

export function findRuntime(): Runtime {
  const folder = runtimeFolder();
  const executable = path.join(folder, EXECUTABLES[process.platform] ?? 'electron');
  if (!existsSync(executable)) throw new Error(`No Electron runtime at ${executable}. Run "npm run setup".`);
  const isFallback = existsSync(path.join(folder, 'FALLBACK'));
  // Terminals inside Electron-based editors set this, and it would start the runtime as plain Node.
  const { ELECTRON_RUN_AS_NODE: _, ...inherited } = process.env as Record<string, string>;
  return {
    folder,
    executable,
    isFallback,
    env: { ...inherited, ELECTRON_OVERRIDE_DIST_PATH: folder },
    // The fallback has no GL library, and Chromium refuses to sandbox as root.
    flags: [...(isFallback ? ['--disable-gpu'] : []), ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])],
  };
}

export function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}
