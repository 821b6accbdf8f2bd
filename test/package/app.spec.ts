import { globSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { FuseState, FuseV1Options, getCurrentFuseWire } from '@electron/fuses';
import { expect } from '@playwright/test';
import { findRuntime, projectRoot } from '../../scripts/runtime.ts';
import { test } from './outside.ts';

const name = findRuntime().isFallback ? 'sonde-desktop-test-build' : 'sonde-desktop';

test('npm run make gives a zip and a deb, and the app works away from the checkout', async ({ outside }) => {
  const made = path.join(projectRoot, 'out', 'make');
  rmSync(made, { recursive: true, force: true });
  await outside.run('npm', ['run', 'make'], { cwd: projectRoot });

  await outside.run('dpkg-deb', ['--extract', globSync(`${made}/deb/*/${name}_*.deb`)[0], 'deb']);
  const desktopEntry = readFileSync(outside.path('deb/usr/share/applications', `${name}.desktop`), 'utf8');
  expect(desktopEntry).toContain('MimeType=application/x-sonde-trace;');

  await outside.run('unzip', ['-q', globSync(`${made}/zip/**/*.zip`)[0], '-d', 'zip']);
  const [executable] = globSync(outside.path('zip', '*', name));
  expect(globSync('resources/**/keyring.*.node', { cwd: path.dirname(executable) })).not.toEqual([]);
  expect(await getCurrentFuseWire(executable)).toMatchObject({
    [FuseV1Options.RunAsNode]: FuseState.DISABLE,
    [FuseV1Options.EnableNodeCliInspectArguments]: FuseState.DISABLE,
    [FuseV1Options.OnlyLoadAppFromAsar]: FuseState.ENABLE,
  });
  // With nothing on the PATH, the demo cannot lean on a Node of the user's.
  await outside.readInWindow(executable, (script) => outside.run(script, ['--demo'], { env: { PATH: '/nowhere' } }));
});
