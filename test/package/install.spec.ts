import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect } from '@playwright/test';
import { findRuntime, projectRoot } from '../../scripts/runtime.ts';
import { test } from './outside.ts';

/** Each gives what to pass to `npm install`. */
const SOURCES = {
  async 'npm pack'(outside) {
    const archive = await outside.run('npm', ['pack', '--silent', '--pack-destination', outside.folder], {
      cwd: projectRoot,
    });
    return outside.path(archive.trim());
  },
  // A new repository, so that uncommitted changes are tested too.
  async 'a git URL'(outside) {
    const repository = outside.path('sonde.git');
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@localhost', '-c', 'commit.gpgsign=false'];
    const git = (...args) =>
      outside.run('git', [...identity, '--git-dir', repository, '--work-tree', projectRoot, ...args]);
    await outside.run('git', ['init', '--bare', repository]);
    await git('add', '--all');
    await git('commit', '--message', 'Working tree');
    return `git+${pathToFileURL(repository)}`;
  },
};

const USES_THE_API = `
  import { connect } from 'mcp-sonde';
  const client = await connect({ demo: true });
  console.log((await client.read('desk://tickets/T-2')).json.id);
  await client.close();`;

for (const [source, prepare] of Object.entries(SOURCES)) {
  test(`installed from ${source}, the command and the window work`, async ({ outside }) => {
    writeFileSync(outside.path('package.json'), '{ "private": true, "type": "module" }');
    await outside.run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', await prepare(outside)]);
    const sonde = (args, env) => outside.run(outside.path('node_modules/.bin/sonde'), args, { env });

    expect(await sonde(['read', 'desk://tickets', '--demo'])).toContain('desk://tickets/T-2');
    expect(await sonde(['check', '--demo'])).toContain('passed');
    expect(await sonde(['test', 'node_modules/mcp-sonde/dist/node/support-desk.yaml'])).toContain('4 passed');
    expect(await outside.run('node', ['--input-type=module', '--eval', USES_THE_API])).toBe('T-2\n');
    expect(
      JSON.parse(await outside.run('node', ['-p', "JSON.stringify(require('mcp-sonde/scenario.schema.json'))"])),
    ).toHaveProperty('properties.tests');
    await outside.readInWindow(findRuntime().executable, () =>
      sonde(['--demo'], { ELECTRON_OVERRIDE_DIST_PATH: outside.folder }),
    );
  });
}
