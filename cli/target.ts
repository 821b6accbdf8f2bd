import { type Command, Option } from 'commander';
import { messageOf } from '#core/base/display.ts';
import type { JsonObject } from '#core/base/json/value.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import { UsageError } from './exit.ts';
import { jsonObject, type Pair, pairs, ruleIds } from './options.ts';
import { addSettingOptions, applyOptions } from './setting-options.ts';

/** Besides these, there is an option for each setting of a server. */
export interface TargetOptions {
  demo?: boolean;
  faulty?: boolean;
  server?: string;
  config?: string;
  input?: Pair[];
  answers?: string;
  printSignIn?: boolean;
}

export interface CommandOptions extends TargetOptions {
  json?: boolean;
  trace?: string;
  meta?: JsonObject;
  verbose?: boolean;
  off?: string[];
}

export const TARGET_HELP =
  'TARGET is one of:  URL  |  --demo  |  --server NAME [--config FILE]  |  -- COMMAND [ARG...]';

/** What follows `--` is the server's command, whatever it looks like. */
export function splitAtDashes(argv: string[]): { own: string[]; serverCommand?: string[] } {
  const dashes = argv.indexOf('--');
  return dashes < 0 ? { own: argv } : { own: argv.slice(0, dashes), serverCommand: argv.slice(dashes + 1) };
}

/** Adds the options that choose a server. */
export const withServerChoice = (command: Command): Command =>
  command
    .optionsGroup('Target:')
    .option('--demo', 'the bundled demo server')
    .option('--faulty', 'with --demo, its faulty variant')
    .option('--server <name>', "a saved server, or one from a host's config file")
    .option('--config <file>', 'look for --server in this file only')
    .option('--input <id=value>', 'a value for ${input:ID} in that file (repeatable)', pairs('='))
    .optionsGroup('Options:')
    .addHelpText('after', `\n${TARGET_HELP}`);

/** Also those that say how to connect. */
export const withTarget = (command: Command): Command =>
  addSettingOptions(withServerChoice(command))
    .optionsGroup('Connection:')
    .addOption(new Option('--transport <kind>', 'For a URL; detected by default').choices(['http', 'sse']))
    .option('--answers <file>', "Answers to the server's elicitation and sampling, in JSON or YAML")
    .option('--print-sign-in', 'Print the sign-in address and wait, even without a terminal; open no browser')
    .optionsGroup('Options:');

/** Also the options of every command that talks to a server and prints. */
export const withSession = (command: Command): Command =>
  withTarget(command)
    .option('--json', 'print JSON, with every digit and code as sent')
    .option('--trace <file>', 'keep the trace in this file')
    .option('--meta <json>', 'add to _meta of each request', jsonObject)
    .option('--off <rules>', 'switch off rules or areas, such as sse/* (commas; repeatable)', ruleIds)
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
