import { basename, sep } from 'node:path';
import type { JsonObject } from '#core/base/json/value.ts';
import { formatReference, literal, type Reference } from '../references.ts';
import type { HttpConfig, StdioConfig } from '../server-config.ts';
import type { ConfigLocation } from './host.ts';

/** `NAME` or `NAME:-fallback`, as in a shell. */
export const shellVariable = (body: string): string | undefined =>
  /^[A-Za-z_]\w*(?::-.*)?$/.test(body) ? `\${env:${body}}` : undefined;

export const writeShellVariable = (reference: Reference): string | undefined =>
  reference.kind === 'env' ? formatReference(reference).replace('env:', '') : undefined;

/** `env:NAME` and the path variables that VS Code introduced. */
export function editorVariable(body: string, { machine, folder }: ConfigLocation): string | undefined {
  if (/^env:./.test(body)) return `\${${body}}`;
  const paths = new Map([
    ['userHome', machine.home],
    ['workspaceFolder', folder],
    ['workspaceRoot', folder],
    ['workspaceFolderBasename', basename(folder)],
    ['pathSeparator', sep],
    ['/', sep],
  ]);
  const path = paths.get(body);
  return path === undefined ? undefined : literal(path);
}

export const writeEditorVariable = ({ kind, name }: Reference): string | undefined =>
  kind === 'env' ? formatReference({ kind, name }) : undefined;

export const commandEntry = ({ command, args, env }: StdioConfig): JsonObject => ({ command, args, env });

export function typedEntry(config: StdioConfig | HttpConfig): JsonObject {
  if (config.transport === 'stdio') return { type: 'stdio', ...commandEntry(config) };
  return { type: config.transport === 'sse' ? 'sse' : 'http', url: config.url, headers: config.headers };
}
