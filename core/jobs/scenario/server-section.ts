import { resolve } from 'node:path';
import { expandTilde } from '#core/base/user-file.ts';
import { rootOf } from '#core/client/inputs/roots.ts';
import { formatReference, mapSettings, substitute } from '#core/config/references.ts';
import type { ClientProfile, ServerConfig } from '#core/config/server-config.ts';
import type { ServerSection } from './format.ts';
import { asText, asTexts } from './values.ts';

/** The settings that hold the path of a file or folder. */
export const PATH_SETTING = /^(?:cwd|envFile|tls\.\w+File|oauth\.privateKeyFile)$/;

export const millisecondsOf = (seconds: number | undefined): number | undefined =>
  seconds === undefined ? undefined : Number(String(seconds)) * 1000;

function clientFrom(client: NonNullable<ServerSection['client']>, folder: string): ClientProfile {
  const { name, version, capabilities, roots } = client;
  return {
    name: name === undefined ? name : asText(name),
    version: version === undefined ? version : asText(version),
    capabilities,
    roots: roots?.map((root) => rootOf(/^[a-z][\w+.-]+:/i.test(root) ? root : resolve(folder, expandTilde(root)))),
  };
}

function unanchored(section: ServerSection, folder: string): ServerConfig {
  const { revision, timeout, client, ...own } = section;
  const common = {
    revision: revision === 'auto' ? undefined : revision,
    timeoutMs: millisecondsOf(timeout),
    client: client && clientFrom(client, folder),
  };
  if ('demo' in own) return { ...common, transport: 'demo', faulty: own.demo === 'faulty' };
  if ('url' in own) return { ...common, ...own, transport: own.transport ?? 'auto', headers: asTexts(own.headers) };
  const { args = [], env, cwd = '.' } = own;
  return { ...common, ...own, transport: 'stdio', args: args.map(asText), env: asTexts(env), cwd };
}

/** The settings that a file's `server` stands for, with its paths taken from `folder`. */
export function configFrom(section: ServerSection, folder: string): ServerConfig {
  // A reference is expanded later, and may be absolute then.
  const anchored = (path: string): string => (path.startsWith('${') ? path : resolve(folder, expandTilde(path)));
  return mapSettings(unanchored(section, folder), (text, place) =>
    substitute(PATH_SETTING.test(place) ? anchored(text) : text, ({ kind, name }) =>
      kind === 'file' ? formatReference({ kind, name: anchored(name) }) : undefined,
    ),
  );
}
