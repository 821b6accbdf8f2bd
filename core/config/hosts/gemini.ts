import { join } from 'node:path';
import type { Host } from './host.ts';
import { commandEntry, shellVariable, typedEntry, writeShellVariable } from './notation.ts';

const SYSTEM: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/GeminiCli',
  win32: 'C:\\ProgramData\\gemini-cli',
};

export const gemini: Host = {
  id: 'gemini',
  label: 'Gemini CLI',
  root: 'mcpServers',
  userFiles: ({ home, platform }) => [
    join(home, '.gemini', 'settings.json'),
    join(SYSTEM[platform] ?? '/etc/gemini-cli', 'settings.json'),
  ],
  projectFile: '.gemini/settings.json',
  path: /\/(?:\.gemini|gemini-?cli)\/[^/]+$/i,
  refuses: ['trailing commas'],
  variablePattern: /\$\{([^{}]+)\}|\$(\w+)|%([A-Za-z_]\w{2,})%/g,
  readVariable: ([, braced, bare, windows], { machine }) =>
    windows && machine.platform !== 'win32' ? undefined : shellVariable(braced ?? bare ?? windows ?? ''),
  read: (entry) => ({ timeoutMs: entry.timeout }),
  writeReference: writeShellVariable,
  write(config) {
    const timeout = config.timeoutMs || undefined;
    if (config.transport === 'stdio') return { ...commandEntry(config), cwd: config.cwd, timeout };
    return { ...typedEntry(config), timeout };
  },
};
