import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Host, Machine } from './host.ts';
import { commandEntry } from './notation.ts';

const FILE = join('Claude', 'claude_desktop_config.json');

/** The Windows Store build keeps a second roaming folder inside its package. */
function storeFiles({ environment }: Machine): string[] {
  const packages = environment.LOCALAPPDATA && join(environment.LOCALAPPDATA, 'Packages');
  if (!packages || !existsSync(packages)) return [];
  return readdirSync(packages)
    .filter((name) => name.startsWith('Claude_'))
    .map((name) => join(packages, name, 'LocalCache', 'Roaming', FILE));
}

export const claudeDesktop: Host = {
  id: 'claude-desktop',
  label: 'Claude Desktop',
  root: 'mcpServers',
  userFiles: (machine) => [join(machine.appData, FILE), ...storeFiles(machine)],
  path: /claude_desktop_config[^/]*$/i,
  refuses: ['a byte-order mark'],
  read(entry, warn) {
    if (entry.url) warn('Claude Desktop is not known to read "url"; it reaches remote servers through a command.');
    if (JSON.stringify([entry.command, entry.args, entry.env]).includes('${')) {
      warn('Claude Desktop is not known to expand ${...}, so it is passed on as written.');
    }
    return {};
  },
  write(config, note) {
    if (config.transport === 'stdio') return commandEntry(config);
    note('This file takes only commands, so the entry runs the mcp-remote bridge.');
    const headers = Object.entries(config.headers ?? {}).flatMap(([name, value]) => ['--header', `${name}: ${value}`]);
    return { command: 'npx', args: ['mcp-remote', config.url, ...headers] };
  },
};
