import { sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { ServerConfig } from '#core/contract/server-config.ts';
import type { Answer, ConfigFile, ImportedServer, InputPrompt } from '#core/contract/servers.ts';
import { discoverServers, thisMachine } from './discover.ts';
import type { Machine } from './hosts/host.ts';
import { expectServers, importFile } from './import.ts';
import { describeMissing } from './prepare.ts';
import { questionsFor, withAnswers } from './questions.ts';
import { knownServers } from './saved.ts';

export interface FindOptions {
  /** Values for `${input:ID}`, by id. */
  inputs?: Record<string, string>;
  /** Asks the user for an input. Without it, an input with no value and no default is an error. */
  ask?: (prompt: InputPrompt) => Promise<string>;
  machine?: Machine;
}

interface Match {
  file: Pick<ConfigFile, 'path' | 'inputs'>;
  server: Omit<ImportedServer, 'warnings'>;
}

export const located = ({ path, error }: ConfigFile): string =>
  !path || error?.includes(path) ? (error ?? '') : `${path}: ${error}`;

function unknownServer(name: string, names: string[], troubles: string[]): Error {
  const listed = [...new Set(names)];
  const known =
    listed.length > 0 ? `The known ones are ${listed.slice(0, 30).join(', ')}.` : 'None is saved or configured.';
  return new Error([`No server is named "${name}". ${known}`, ...troubles].join('\n'));
}

/** In one file, this project's entry hides the user's, which hides those of other projects. */
function inFile(name: string, file: ConfigFile, cwd: string): Match[] {
  const named = file.servers.filter((server) => server.name === name);
  const here = named.filter(({ project }) => project && `${cwd}${sep}`.startsWith(`${project}${sep}`));
  const nearest = here.sort((a, b) => (b.project?.length ?? 0) - (a.project?.length ?? 0)).slice(0, 1);
  const preferred = [nearest, named.filter(({ project }) => !project), named].find((servers) => servers.length > 0);
  return (preferred ?? []).map((server) => ({ file, server }));
}

function onlyMatch(name: string, files: ConfigFile[], cwd: string): Match | undefined {
  const matches = files.flatMap((file) => inFile(name, file, cwd));
  if (matches.every(({ server }) => isDeepStrictEqual(server.config, matches[0]?.server.config))) return matches[0];
  const places = matches.map(({ file, server }) => `  ${file.path}${server.project ? ` (for ${server.project})` : ''}`);
  const advice = files.length > 1 ? 'Choose one with --config FILE' : "Run this in the project's folder";
  throw new Error([`Different servers are named "${name}". ${advice}:`, ...places].join('\n'));
}

async function lookUp(name: string, configFile: string | undefined, machine: Machine): Promise<Match> {
  const known = configFile ? undefined : await knownServers();
  const saved = known?.saved.find(({ config }) => config.name === name);
  if (saved) return { file: { inputs: [] }, server: { name, ...saved } };

  const files = configFile
    ? [expectServers(await importFile(configFile, { machine }))]
    : await discoverServers(machine);
  const troubles = files.filter((file) => file.error).map(located);
  if (configFile && troubles[0]) throw new Error(troubles[0]);
  const match = onlyMatch(name, files, machine.cwd);
  if (match) return match;
  const names = [...(known?.saved ?? []).map(({ config }) => config), ...files.flatMap((file) => file.servers)];
  throw unknownServer(
    name,
    names.map((server) => server.name ?? ''),
    known?.trouble ? [known.trouble.message, ...troubles] : troubles,
  );
}

/** The server for `--server NAME [--config FILE]`. A saved server hides a host's of the same name. */
export async function findServer(name: string, configFile?: string, options: FindOptions = {}): Promise<ServerConfig> {
  const { inputs = {}, ask, machine = thisMachine() } = options;
  const { file, server } = await lookUp(name, configFile, machine);
  if (!server.config) throw new Error(`"${name}" in ${file.path} cannot be used. ${server.error}`);

  const questions = await questionsFor(server.config, machine.environment);
  const missing = questions
    .filter(({ kind }) => kind !== 'input')
    .map(({ places: [place = ''], ...reference }) => describeMissing({ ...reference, place }));
  const answers: Answer[] = [];
  for (const { name: id } of questions.filter(({ kind }) => kind === 'input')) {
    const prompt = file.inputs.find((input) => input.id === id) ?? { id, password: true };
    const canAsk = ask && missing.length === 0;
    const value = Object.hasOwn(inputs, id) ? inputs[id] : canAsk ? await ask(prompt) : prompt.default;
    if (value !== undefined) answers.push({ kind: 'input', name: id, value, secret: prompt.password === true });
    else missing.push(`"${name}" asks for ${prompt.description ?? 'an input'}. Give it with --input ${id}=VALUE.`);
  }
  if (missing.length > 0) throw new Error(missing.join('\n'));
  return withAnswers(server.config, answers);
}
