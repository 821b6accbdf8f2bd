import { join } from 'node:path';
import type { Host } from './host.ts';
import { BRACED, commandEntry, editorVariable, writeEditorVariable } from './notation.ts';

export const cursor: Host = {
  id: 'cursor',
  label: 'Cursor',
  root: 'mcpServers',
  userFiles: ({ home }) => [join(home, '.cursor', 'mcp.json')],
  projectFile: '.cursor/mcp.json',
  path: /\/\.cursor\/[^/]+$/i,
  variables: { pattern: BRACED, translate: ([, body = ''], place) => editorVariable(body, place) },
  writeReference: writeEditorVariable,
  write(config) {
    if (config.transport === 'stdio') return { type: 'stdio', ...commandEntry(config), envFile: config.envFile };
    const { url, headers, oauth } = config;
    const auth = oauth && {
      CLIENT_ID: oauth.clientId,
      CLIENT_SECRET: oauth.clientSecret,
      scopes: oauth.scope?.split(' '),
    };
    return { url, headers, auth };
  },
};
