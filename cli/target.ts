import { type Command, Option } from 'commander';
import { messageOf } from '#core/base/display.ts';
import type { JsonObject } from '#core/base/json/value.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import { REVISIONS, type Revision } from '#core/protocol/revisions.ts';
import { UsageError } from './exit.ts';
import { applyClientOptions, type InputOptions, withInputOptions } from './input-options.ts';
import { applyNetworkOptions, NETWORK_OPTIONS, type NetworkOptions, withNetworkOptions } from './network-options.ts';
import { jsonObject, type Pair, pairs, seconds } from './options.ts';

export interface TargetOptions extends NetworkOptions, InputOptions {
  demo?: boolean;
  faulty?: boolean;
  server?: string;
  config?: string;
  input?: Pair[];
  revision?: Revision | 'auto' | 'all';
  transport?: 'http' | 'sse';
  header?: Pair[];
  env?: Pair[];
  envFile?: string;
  minimalEnv?: boolean;
  cwd?: string;
  timeout?: number;
  totalTimeout?: number;
}

export interface SessionOptions extends TargetOptions {
  json?: boolean;
  trace?: string;
  meta?: JsonObject;
  verbose?: boolean;
}

export const TARGET_HELP =
  'TARGET is one of:  URL  |  --demo  |  --server NAME [--config FILE]  |  -- COMMAND [ARG...]';

/** What follows `--` is the server's command, whatever it looks like. */
export function splitAtDashes(argv: string[]): { own: string[]; serverCommand?: string[] } {
  const dashes = argv.indexOf('--');
  return dashes < 0 ? { own: argv } : { own: argv.slice(0, dashes), serverCommand: argv.slice(dashes + 1) };
}

/** Adds the options that choose a server and say how to connect. `revisions` are further values for --revision. */
export function withTarget(command: Command, revisions: string[] = []): Command {
  command
    .optionsGroup('Target:')
    .option('--demo', 'the bundled demo server')
    .option('--faulty', 'with --demo, its faulty variant')
    .option('--server <name>', "a saved server, or one from a host's config file")
    .option('--config <file>', 'look for --server in this file only')
    .option('--input <id=value>', 'a value for ${input:ID} in that file (repeatable)', pairs('='))
    .optionsGroup('Connection:')
    .addOption(new Option('--revision <date>', 'the protocol revision').choices(['auto', ...REVISIONS, ...revisions]))
    .addOption(new Option('--transport <kind>', 'for a URL; detected by default').choices(['http', 'sse']))
    .option('--header <"K: V">', 'an HTTP header (repeatable)', pairs(':'))
    .option('--env <K=V>', 'an environment variable (repeatable)', pairs('='))
    .option('--env-file <file>', 'environment variables from a file')
    .option('--minimal-env', 'pass on only the variables that hosts do')
    .option('--cwd <dir>', "the server's working folder")
    .option('--timeout <seconds>', 'the longest silence on a request; 0 for none (default: 60)', seconds)
    .option('--total-timeout <seconds>', 'the longest a request may take, progress or not', seconds);
  return withInputOptions(withNetworkOptions(command))
    .optionsGroup('Options:')
    .addHelpText('after', `\n${TARGET_HELP}`);
}

/** Also the options of every command that talks to a server and prints. */
export const withSession = (command: Command, revisions?: string[]): Command =>
  withTarget(command, revisions)
    .option('--json', 'print JSON, with every digit and code as sent')
    .option('--trace <file>', 'keep the trace in this file')
    .option('--meta <json>', 'add to _meta of the request', jsonObject)
    .option('--verbose', "pass on the server's stderr");

export const isUrl = (text: string | undefined): boolean => /^https?:\/\//i.test(text ?? '');

async function savedServer({ server, config, input = [] }: TargetOptions): Promise<ServerConfig> {
  const { findServer } = await import('#core/config/find.ts');
  const ask = process.stdin.isTTY ? (await import('./commands/servers.ts')).askForInput : undefined;
  return findServer(server as string, config, { inputs: Object.fromEntries(input), ask }).catch((error: unknown) => {
    throw new UsageError(messageOf(error));
  });
}

async function chosenServer(
  url: string | undefined,
  options: TargetOptions,
  argv: string[] | undefined,
): Promise<ServerConfig | undefined> {
  if (url !== undefined && !(isUrl(url) && URL.canParse(url))) {
    throw new UsageError(`"${url}" is not an http:// or https:// URL. To start a command, put -- before it.`);
  }
  if (argv?.length === 0) throw new UsageError('A command must follow --.');
  if ([url, options.demo, options.server, argv].filter((given) => given !== undefined).length > 1) {
    throw new UsageError(`Give only one target. ${TARGET_HELP}`);
  }
  if (options.faulty && !options.demo) throw new UsageError('--faulty goes with --demo.');
  if (options.config !== undefined && options.server === undefined)
    throw new UsageError('--config goes with --server NAME.');
  if (options.server !== undefined) return savedServer(options);
  if (url !== undefined) return { transport: 'auto', url };
  if (argv) return { transport: 'stdio', command: argv[0] as string, args: argv.slice(1) };
  return options.demo ? { transport: 'demo', faulty: options.faulty } : undefined;
}

function refuse(options: TargetOptions, names: (keyof TargetOptions)[], kind: string): void {
  const given = names.find((name) => options[name] !== undefined);
  if (given)
    throw new UsageError(`--${given.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)} is only for ${kind}.`);
}

/** Lays the connection options over a server's settings. */
export function applyOptions(server: ServerConfig, options: TargetOptions): ServerConfig {
  const { revision, timeout, totalTimeout } = options;
  const config = applyClientOptions({ ...server }, options);
  if (revision !== undefined) config.revision = revision === 'auto' || revision === 'all' ? undefined : revision;
  config.timeoutMs = timeout ?? config.timeoutMs;
  config.totalTimeoutMs = totalTimeout ?? config.totalTimeoutMs;
  if (config.transport !== 'stdio')
    refuse(options, ['env', 'envFile', 'minimalEnv', 'cwd'], 'a server that is started by a command');
  if (config.transport === 'stdio' || config.transport === 'demo')
    refuse(options, ['header', 'transport', ...NETWORK_OPTIONS], 'a server with a URL');
  if (config.transport === 'demo') return config;
  if (config.transport === 'stdio') {
    const { envFile = config.envFile, minimalEnv = config.minimalEnv, cwd = config.cwd } = options;
    return { ...config, envFile, minimalEnv, cwd, env: { ...config.env, ...Object.fromEntries(options.env ?? []) } };
  }
  const headers = { ...config.headers, ...Object.fromEntries(options.header ?? []) };
  return applyNetworkOptions({ ...config, headers, transport: options.transport ?? config.transport }, options);
}

/** The server that the arguments name, if they name one. */
export async function optionalTarget(
  url: string | undefined,
  options: TargetOptions,
  serverCommand: string[] | undefined,
): Promise<ServerConfig | undefined> {
  const server = await chosenServer(url, options, serverCommand);
  return server && applyOptions(server, options);
}

export async function requiredTarget(
  url: string | undefined,
  options: TargetOptions,
  serverCommand: string[] | undefined,
): Promise<ServerConfig> {
  const config = await optionalTarget(url, options, serverCommand);
  if (!config) throw new UsageError(`Which server? ${TARGET_HELP}`);
  return config;
}
