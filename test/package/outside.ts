// A user's machine in small: a folder away from the checkout, the system's Node, and nothing that npm run added.
import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { test as base, chromium, expect } from '@playwright/test';
import { findRuntime } from '../../scripts/runtime.ts';

const runtime = findRuntime();

class Outside {
  folder = mkdtempSync(path.join(tmpdir(), 'sonde package '));
  env = {
    ...Object.fromEntries(Object.entries(runtime.env).filter(([name]) => !/^(npm_|NODE$|FORCE_COLOR$)/.test(name))),
    PATH: runtime.env.PATH.split(path.delimiter)
      .filter((folder) => !folder.includes('node_modules'))
      .join(path.delimiter),
    SONDE_HOME: this.path('home'),
    SONDE_KEYCHAIN: 'off',
  };

  path(...names) {
    return path.join(this.folder, ...names);
  }

  /** Rejects, with the command's stderr, unless it exits 0. */
  async run(command, args, options = {}) {
    const settings = { cwd: this.folder, ...options, env: { ...this.env, ...options.env } };
    return (await promisify(execFile)(command, args, settings)).stdout;
  }

  /**
   * Reads a demo resource, and runs the demo's scenario file, in the window that `start` opens. The fuses rule out Playwright's Electron launcher, so
   * `start` is given a script that runs `executable` with a debugging port.
   */
  async readInWindow(executable, start) {
    const [script, log, pid] = ['electron', 'electron.log', 'electron.pid'].map((name) => this.path(name));
    const flags = [...runtime.flags, '--remote-debugging-port=0'].join(' ');
    writeFileSync(log, '');
    writeFileSync(script, `#!/bin/sh\necho $$ >'${pid}'\nexec '${executable}' ${flags} "$@" >'${log}' 2>&1\n`, {
      mode: 0o700,
    });
    const address = () => /DevTools listening on (\S+)/.exec(readFileSync(log, 'utf8'))?.[1];
    const started = start(script);
    await Promise.race([expect.poll(address).toBeDefined(), started.then(() => new Promise(() => {}))]);
    try {
      const [context] = (await chromium.connectOverCDP(address())).contexts();
      const window = context.pages()[0] ?? (await context.waitForEvent('page'));
      window.setDefaultTimeout(30_000);
      await window.getByRole('region', { name: 'Catalogue' }).getByText('policy.md').first().click();
      await expect(window.getByRole('region', { name: 'Contents' })).toContainText('Response targets');
      await window.getByRole('button', { name: 'Scenarios' }).click();
      await window.getByRole('button', { name: 'Run the demo’s tests' }).click();
      await expect(window.getByText('4 passed', { exact: true })).toBeVisible({ timeout: 60_000 });
    } finally {
      process.kill(Number(readFileSync(pid, 'utf8')));
      await started.catch(() => {});
    }
  }
}

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  outside: async ({}, use) => {
    base.skip(process.platform !== 'linux', 'The package tests use a shell script, unzip and dpkg.');
    const outside = new Outside();
    await use(outside);
    rmSync(outside.folder, { recursive: true, force: true, maxRetries: 10 });
  },
});
