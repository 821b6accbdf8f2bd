import { join } from 'node:path';
import { formatReference } from '../references.ts';
import type { Host } from './host.ts';
import { commandEntry, writeEditorVariable } from './notation.ts';

export const windsurf: Host = {
  id: 'windsurf',
  label: 'Windsurf',
  root: 'mcpServers',
  userFiles: ({ home }) => [join(home, '.codeium', 'windsurf', 'mcp_config.json')],
  path: /\/mcp_config\.json$/i,
  readVariable: ([match, body = '']) => (/^(?:env|file):./.test(body) ? match : undefined),
  writeReference: (reference) =>
    reference.kind === 'file' ? formatReference(reference) : writeEditorVariable(reference),
  write: (config) =>
    config.transport === 'stdio' ? commandEntry(config) : { serverUrl: config.url, headers: config.headers },
};
