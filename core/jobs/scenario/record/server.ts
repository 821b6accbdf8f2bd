import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { JsonObject } from '#core/base/json/value.ts';
import { formatReference, mapSettings, substitute } from '#core/config/references.ts';
import { replaceSecrets, secretLabel, variableNameFor } from '#core/config/sealing.ts';
import type { ServerConfig, StdioConfig } from '#core/config/server-config.ts';
import type { TraceTarget } from '#core/protocol/events.ts';
import { PATH_SETTING } from '../server-section.ts';

const asVariable = (name: string): string => formatReference({ kind: 'env', name: variableNameFor(name) });

export const placeholdersAsVariables = (text: string): string =>
  text.replace(/\[redacted:([\w.-]+)\]/g, (_, name: string) => asVariable(name));

/** What an opened trace says of its server. */
export function configOfTarget({ demo, command, args = [], cwd, url }: TraceTarget): ServerConfig | undefined {
  if (demo) return { transport: 'demo', faulty: demo === 'faulty' };
  if (url !== undefined) return { transport: 'auto', url };
  return command === undefined ? undefined : { transport: 'stdio', command, args, cwd };
}

const climbs = (path: string): boolean => isAbsolute(path) || path.split(sep)[0] === '..';

/** Relative when the two are of one project, which they are not if they meet only at the home folder or the root. */
function from(folder: string, path: string): string {
  const steps = relative(folder, resolve(path)).split(sep);
  const meeting = resolve(folder, ...steps.filter((step) => step === '..'));
  const isFar = steps[0] === '..' && (meeting === resolve(meeting, '..') || !climbs(relative(meeting, homedir())));
  return isFar || isAbsolute(steps.join(sep)) ? resolve(path) : steps.join('/') || '.';
}

function commandSection(
  { command, args, env, envFile, minimalEnv, cwd: given }: StdioConfig,
  folder: string,
): JsonObject {
  const isPath = (word: string): boolean => word !== '' && existsSync(resolve(given ?? '.', word));
  const paths = [command, ...args].filter(isPath);
  // A command that names its files in full needs no particular folder. Any other, such as `npm start`, may.
  const cwd = given === undefined && args.some(isPath) && paths.every(isAbsolute) ? folder : resolve(given ?? '.');
  const portable = (word: string): string => (isAbsolute(word) && isPath(word) ? from(cwd, word) : word);
  const program = portable(command);
  return {
    command: program === command || program.includes('/') || isAbsolute(program) ? program : `./${program}`,
    args: args.length > 0 ? args.map(portable) : undefined,
    env: Object.keys(env ?? {}).length > 0 ? env : undefined,
    envFile,
    minimalEnv: minimalEnv || undefined,
    cwd: given?.startsWith('${') ? given : cwd === folder ? undefined : from(folder, cwd),
  };
}

/** The `server` of a scenario file in `folder`: paths are relative to it, and credentials come from the environment. */
export function sectionFrom(given: ServerConfig, folder: string): JsonObject {
  const unsealed = replaceSecrets(mapSettings(given, placeholdersAsVariables), ({ name }) => asVariable(name));
  const config = mapSettings(unsealed, (text, place) => {
    if (place !== 'cwd' && PATH_SETTING.test(place) && !/^~|\$\{/.test(text)) return from(folder, text);
    return substitute(text, ({ kind, name }) =>
      kind === 'secret' || kind === 'input' ? asVariable(secretLabel(name)) : undefined,
    );
  });
  const { revision, timeoutMs, client } = config;
  const roots = client?.roots?.map(({ uri }) => (uri.startsWith('file:///') ? from(folder, fileURLToPath(uri)) : uri));
  const common = {
    revision,
    timeout: timeoutMs === undefined ? undefined : timeoutMs / 1000,
    client: client && Object.values(client).some((value) => value !== undefined) ? { ...client, roots } : undefined,
  };
  if (config.transport === 'demo') return { demo: config.faulty ? 'faulty' : true, ...common };
  if (config.transport === 'stdio') return { ...commandSection(config, folder), ...common };
  const { url, transport, headers, tls, oauth } = config;
  const hasHeaders = Object.keys(headers ?? {}).length > 0;
  return {
    url,
    transport: transport === 'auto' ? undefined : transport,
    headers: hasHeaders ? headers : undefined,
    tls,
    oauth,
    ...common,
  };
}
