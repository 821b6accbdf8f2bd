import { messageOf } from '#core/base/display.ts';
import { parseExactObject, stringifyExact } from '#core/base/json/exact.ts';
import { at, isObject, type JsonObject, objectAt, stringAt } from '#core/base/json/value.ts';
import { toText } from '#core/base/utf8.ts';
import { mapSettings, substitute } from '#core/config/references.ts';
import { replaceSecrets, secretLabel, variableNameFor } from '#core/config/sealing.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import { optionWords } from '#core/config/server-config.ts';
import { isRevision, META } from '#core/protocol/revisions.ts';
import { httpCallsFor } from './http-calls.ts';
import { POWERSHELL, type Shell } from './shells.ts';
import { type CopySource, storedPayload, storedTarget } from './source.ts';

/** Windows allows a command line 32,767 characters, and Linux one argument 128 KiB. */
const LONGEST_LINE = { windows: 32_000, posix: 100_000 };
/** The command writes these itself. */
const OWN_META: string[] = [
  META.protocolVersion,
  META.clientInfo,
  META.clientCapabilities,
  META.logLevel,
  'progressToken',
];
const OWN_HEADER = /^(?:accept|content-type|mcp-.*|last-event-id|user-agent|accept-language|sec-fetch-.*)$/i;

const option = (name: string, value: string | undefined): string[] => (value === undefined ? [] : [name, value]);

function messageIn({ trace, frame }: CopySource): JsonObject {
  const { frames } = trace.model;
  if (frames.direction(frame) !== 'out' || !['request', 'notification'].includes(frames.kind(frame))) {
    throw new Error('The sonde command sends only a request or notification of the client.');
  }
  try {
    return parseExactObject(toText(storedPayload(trace, frame)));
  } catch (error) {
    throw new Error(`The sonde command cannot send this message: ${messageOf(error)}.`);
  }
}

function actionOf(message: JsonObject): string[] {
  const method = message.method as string;
  if (method === 'initialize' || method === 'notifications/initialized') {
    throw new Error('Every sonde command makes the handshake by itself. Copy a later request.');
  }
  const isRegular =
    !method.startsWith('-') &&
    method.startsWith('notifications/') === (message.id === undefined) &&
    (message.params === undefined || isObject(message.params));
  if (!isRegular) throw new Error('The sonde command sends only well-formed messages. The console sends any.');

  const { _meta, ...params } = objectAt(message, 'params') ?? {};
  const kept = Object.entries(objectAt(_meta) ?? {}).filter(([name]) => !OWN_META.includes(name));
  const json = (members: JsonObject): string | undefined =>
    Object.keys(members).length === 0 ? undefined : stringifyExact(members);
  const meta = option('--meta', json(Object.fromEntries(kept)));
  const { name, arguments: args = {}, ...more } = params;
  // Only `call` mirrors a tool's parameters into headers.
  if (method === 'tools/call' && typeof name === 'string' && /^\w/.test(name) && isObject(args) && !json(more)) {
    return ['call', name, ...option('--args', json(args)), ...meta];
  }
  return ['send', method, ...option('--params', json(params)), ...meta];
}

function recordedConfig(source: CopySource, notes: string[]): ServerConfig | undefined {
  const { demo, url, transport, command, args, cwd } = storedTarget(source) ?? {};
  if (demo) return { transport: 'demo', faulty: demo === 'faulty' };
  if (url !== undefined && /^https?:\/\//i.test(url)) {
    const sent = transport === 'http' ? (httpCallsFor(source, []).at(-1)?.headers ?? []) : [];
    if (transport === 'sse') notes.push('Add --header for each header that the server needs.');
    return { transport: 'auto', url, headers: Object.fromEntries(sent.filter(([name]) => !OWN_HEADER.test(name))) };
  }
  if (command === undefined) return undefined;
  notes.push('It starts the command that the trace names, so read it first. Add --env for what the server needs.');
  return { transport: 'stdio', command, args: Array.isArray(args) ? args.map(String) : [], cwd: stringAt(cwd) };
}

/** The command may be run in any folder. */
const withFolder = (config: ServerConfig): ServerConfig =>
  config.transport === 'stdio' ? { ...config, cwd: config.cwd ?? process.cwd() } : config;

/** A reference to a variable or a file stays, since the command resolves it as the window does. */
function withPlaceholders(config: ServerConfig, { trace }: CopySource): ServerConfig {
  // A credential may also stand where no name gives it away.
  const redacted = (text: string): string => trace.redact(text);
  const placeholder = (name: string): string => `[redacted:${variableNameFor(name)}]`;
  return mapSettings(
    replaceSecrets(config, ({ name, value }) => (value.startsWith('[redacted:') ? value : placeholder(name))),
    (text) =>
      substitute(redacted(text), ({ kind, name }) => (kind === 'secret' ? placeholder(secretLabel(name)) : undefined)),
  );
}

function targetOf(config: ServerConfig, isSse: boolean): string[] {
  const words = optionWords(config);
  if (config.transport === 'demo') return [...words, '--demo', ...(config.faulty ? ['--faulty'] : [])];
  if (config.transport === 'stdio') return [...words, '--', config.command, ...config.args];
  return [...words, ...option('--transport', isSse ? 'sse' : undefined), config.url];
}

export function sondeCommand(source: CopySource, notes: string[], shell: Shell): string {
  const message = messageIn(source);
  const action = actionOf(message);
  const run = source.trace.model.runOf(source.frame);
  const revision = at(message, 'params', '_meta', META.protocolVersion) ?? run.revision;
  const config = source.config ? withFolder(source.config) : recordedConfig(source, notes);
  if (!config) notes.push('The trace does not name its server. Put its command or URL in place of TARGET.');
  const words = [
    ...['sonde', ...action, '--json'],
    ...option('--revision', isRevision(revision) ? revision : undefined),

    ...(config
      ? targetOf(withPlaceholders({ ...config, revision: undefined }, source), run.target.transport === 'sse')
      : ['TARGET']),
  ];
  if (Buffer.byteLength(words.join(' ')) > LONGEST_LINE[shell === POWERSHELL ? 'windows' : 'posix']) {
    throw new Error('This message is too long for a command line. Copy it as JSON.');
  }
  if (shell === POWERSHELL && words.some((word) => word.includes('"'))) {
    notes.push('It needs PowerShell 7.3 or later: earlier versions strip the quotes from JSON.');
  }
  return words.map(shell.quote).join(' ');
}
