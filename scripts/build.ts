import { chmodSync, copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type InlineConfig } from 'vite';
import { BUNDLED_SOURCES } from '#core/bundled-file.ts';

// Builds dist/. Name parts (node, electron, renderer) to build only those.

const root = join(import.meta.dirname, '..');
const common: InlineConfig = { root, configFile: false, logLevel: 'warn' };
const UNBUNDLED = ['electron', '@napi-rs/keyring'];

function forNode(
  outDir: string,
  input: Record<string, string>,
  format: 'es' | 'cjs' = 'es',
  emptyOutDir = true,
): InlineConfig {
  const extension = format === 'es' ? 'js' : 'cjs';
  return {
    ...common,
    ssr: { noExternal: true, external: UNBUNDLED },
    build: {
      ssr: true,
      outDir,
      emptyOutDir,
      target: 'node20',
      minify: true,
      license: { fileName: `${Object.keys(input)[0]}.licenses.md` },
      rolldownOptions: {
        input,
        external: UNBUNDLED,
        output: {
          format,
          // Chunks lie beside the entries, where core/bundled-file.ts looks for them.
          entryFileNames: `[name].${extension}`,
          chunkFileNames: `[name]-[hash].${extension}`,
          postBanner: ({ name, isEntry }) => (isEntry && name === 'cli' ? '#!/usr/bin/env node' : ''),
        },
      },
    },
  };
}

const PARTS: Record<string, () => Promise<unknown>> = {
  // Built apart, so that each loads only the code it uses.
  async node() {
    await build(forNode('dist/node', { cli: BUNDLED_SOURCES.cli }));
    chmodSync(join(root, 'dist/node/cli.js'), 0o755);
    await build(forNode('dist/node', { engine: 'electron/engine.ts' }, 'es', false));
    await build(forNode('dist/node', { demo: BUNDLED_SOURCES.demo }, 'es', false));
  },
  async electron() {
    await build(forNode('dist/electron', { main: 'electron/main.ts' }));
    // A sandboxed preload cannot be a module.
    await build(forNode('dist/electron', { preload: 'electron/preload.ts' }, 'cjs', false));
    copyFileSync(join(root, 'assets/icon.png'), join(root, 'dist/electron/icon.png'));
  },
  renderer: () =>
    build({
      ...common,
      root: join(root, 'renderer'),
      worker: { format: 'es' },
      build: {
        outDir: join(root, 'dist/renderer'),
        emptyOutDir: true,
        target: 'chrome146',
        modulePreload: { polyfill: false },
        license: { fileName: 'licenses.md' },
        // React's server directives in libraries mean nothing here.
        rolldownOptions: { checks: { moduleLevelDirective: false } },
        chunkSizeWarningLimit: 2000,
      },
    }),
};

const chosen = process.argv.slice(2);
for (const [name, buildPart] of Object.entries(PARTS)) {
  if (chosen.length === 0 || chosen.includes(name)) await buildPart();
}
