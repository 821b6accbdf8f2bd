import { type Command, InvalidArgumentError } from 'commander';
import { messageOf } from '#core/base/display.ts';
import type { JsonObject } from '#core/base/json/value.ts';
import type { Connection } from '#core/client/connection.ts';
import { type Answerer, setAnswerer } from '#core/client/inputs/answerer.ts';
import { type Root, rootOf } from '#core/client/inputs/roots.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import { CODE } from '#core/protocol/error-codes.ts';
import type { ParsedFrame } from '#core/protocol/parsed-frame.ts';
import { jsonObject } from './options.ts';
import { complain, styled, tell } from './output.ts';

export interface InputOptions {
  answers?: string;
  root?: Root[];
  capabilities?: JsonObject;
  clientName?: string;
  clientVersion?: string;
}

function roots(text: string, earlier: Root[] = []): Root[] {
  try {
    return [...earlier, rootOf(text)];
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

export const withInputOptions = (command: Command): Command =>
  command
    .optionsGroup('Client:')
    .option('--answers <file>', "answers to the server's elicitation and sampling, in JSON or YAML")
    .option('--root <path>', 'a folder or file: URI to give as a root (repeatable)', roots)
    .option('--capabilities <json>', 'declare these; by default, what can be answered', jsonObject)
    .option('--client-name <name>', 'the name to give the server')
    .option('--client-version <version>', 'the version to give the server');

export function applyClientOptions(config: ServerConfig, options: InputOptions): ServerConfig {
  const { clientName: name, clientVersion: version, capabilities, root: roots } = options;
  const given = Object.entries({ name, version, capabilities, roots }).filter(([, value]) => value !== undefined);
  return given.length === 0 ? config : { ...config, client: { ...config.client, ...Object.fromEntries(given) } };
}

const onTerminal: Answerer = {
  kinds: ['form', 'url', 'sampling'],
  interactive: true,
  answer: async (question) => (await import('./terminal-answers.ts')).askOnTerminal(question),
};

const ASKS = ['elicitation/create', 'sampling/createMessage'];
const ADVICE = 'To answer what a server asks, run on a terminal or give --answers FILE. For roots, give --root PATH.';

/** Called before the connection opens. With neither a terminal nor a file, nothing is declared and nothing awaited. */
export async function answerInputs(connection: Connection, { answers }: InputOptions): Promise<void> {
  const { recording } = connection;
  const isAttended = process.stdin.isTTY && process.stderr.isTTY;
  if (answers !== undefined)
    setAnswerer(connection, await (await import('./answers-file.ts')).answererFromFile(answers));
  else if (isAttended) setAnswerer(connection, onTerminal);

  let mayAdvise = answers === undefined && !isAttended;
  recording.model.observe(({ event, exchange, kind, method }: ParsedFrame) => {
    const isLeftUnanswered = event?.type === 'give-up' && recording.model.exchangeOf(event.request)?.interim;
    if (isLeftUnanswered) complain(recording.redact(event.cause));
    const isRefused = exchange?.code === CODE.missingCapability || exchange?.code === CODE.urlElicitationRequired;
    const isAsked = kind === 'request' && exchange?.direction === 'in' && ASKS.includes(method ?? '');
    if (!mayAdvise || !(isLeftUnanswered || isRefused || isAsked)) return;
    mayAdvise = false;
    tell(styled('dim', ADVICE, process.stderr));
  });
}
