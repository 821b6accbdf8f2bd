import { join } from 'node:path';
import { formatReference } from '../references.ts';
import type { Host } from './host.ts';
import { BRACED, commandEntry, editorVariable, writeEditorVariable } from './notation.ts';

export const vscode: Host = {
  id: 'vscode',
  label: 'VS Code',
  root: 'servers',
  userFiles: ({ appData }) =>
    ['Code', 'Code - Insiders'].flatMap((build) =>
      ['mcp.json', 'settings.json'].map((file) => join(appData, build, 'User', file)),
    ),
  projectFile: '.vscode/mcp.json',
  path: /\/(?:\.vscode|Code(?: - Insiders)?\/User(?:\/profiles\/[^/]+)?)\/[^/]+$/i,
  variables: {
    pattern: BRACED,
    translate([match, body = ''], place) {
      if (body.startsWith('input:')) return match;
      // Only a running VS Code knows these, so the user is asked.
      if (/^(?:config|command|workspaceFolder):/.test(body)) return formatReference({ kind: 'input', name: body });
      return editorVariable(body, place);
    },
  },
  // With "http", VS Code also falls back to HTTP+SSE.
  read: (entry) => (entry.type === 'http' ? { transport: 'auto' } : {}),
  writeReference: writeEditorVariable,
  write: (config) =>
    config.transport === 'stdio'
      ? { type: 'stdio', ...commandEntry(config), envFile: config.envFile, cwd: config.cwd }
      : { type: config.transport === 'sse' ? 'sse' : 'http', url: config.url, headers: config.headers },
};
