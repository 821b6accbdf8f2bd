import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '#test/servers/start.ts';
import { scratch } from './scratch.ts';

const LAYERS = 'base protocol content config trace analysis transport client session jobs'.split(' ');
const importing = (from: string) => `import type { A } from '${from}';\n\nexport type B = A;\n`;

/** The files of a small project that the project's own lint settings refuse under that rule. */
function refused(files: Record<string, string>, rule: string) {
  const folder = scratch();
  const { vcs, $schema, ...settings } = JSON.parse(readFileSync(join(root, 'biome.json'), 'utf8'));
  for (const [path, text] of Object.entries({ ...files, 'biome.json': JSON.stringify(settings) })) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  const biome = join(root, 'node_modules/@biomejs/biome/bin/biome');
  const args = [biome, 'lint', '--reporter=github', '--max-diagnostics=none'];
  const { stdout } = spawnSync(process.execPath, args, { cwd: folder, encoding: 'utf8' });
  const found = stdout.replaceAll('\\', '/').matchAll(new RegExp(`${rule},file=([^,]+)`, 'g'));
  return [...found].map(([, path]) => Object.keys(files).find((name) => path.endsWith(name))).sort();
}

test('a layer may import those before it and no others, by either spelling, types included', () => {
  const files: Record<string, string> = {};
  const breaches: string[] = [];
  for (const [position, layer] of LAYERS.entries()) {
    for (const other of LAYERS.filter((each) => each !== layer)) {
      files[`core/${layer}/alias-${other}.ts`] = importing(`#core/${other}/a.ts`);
      files[`core/${layer}/relative-${other}.ts`] = importing(`../${other}/a.ts`);
      if (LAYERS.indexOf(other) > position)
        breaches.push(`core/${layer}/alias-${other}.ts`, `core/${layer}/relative-${other}.ts`);
    }
  }
  for (const [path, from] of Object.entries({
    'core/jobs/a.ts': '#electron/contract/a.ts',
    'core/base/a.ts': '../../cli/a.ts',
    'core/session/a.ts': 'react',
    'cli/a.ts': '#electron/engine/a.ts',
    'electron/contract/a.ts': '../engine/a.ts',
    'renderer/ui/a.ts': '#core/protocol/a.ts',
    'renderer/services/a.ts': '../features/home/a.ts',
    'renderer/features/home/a.ts': '#renderer/shell/a.ts',
    'renderer/shell/a.ts': '#electron/engine/a.ts',
  })) {
    files[path] = importing(from);
    breaches.push(path);
  }
  expect(refused(files, 'noRestrictedImports')).toEqual(breaches.sort());
});

test('a cycle of types is refused', () => {
  const files = { 'core/base/a.ts': importing('./b.ts'), 'core/base/b.ts': importing('./a.ts') };
  expect(refused(files, 'noImportCycles')).toEqual(Object.keys(files));
});
