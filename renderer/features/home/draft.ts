import { isObject } from '#core/base/json/value.ts';
import type { ClientProfile, HttpConfig, ServerConfig } from '#core/config/server-config.ts';
import { isRevision } from '#core/protocol/revisions.ts';

export type Pair = [name: string, value: string];

/** A server's settings as the dialog's fields hold them. Changing the transport loses nothing that was typed. */
export type Draft = ReturnType<typeof toDraft>;

export type DraftErrors = Partial<Record<keyof Draft, string>>;

const seconds = (ms: number | undefined): string => (ms === undefined ? '' : String(ms / 1000));

export function toDraft(config: ServerConfig) {
  const stdio = config.transport === 'stdio' ? config : undefined;
  const http = 'url' in config ? config : undefined;
  const { client } = config;
  return {
    name: config.name ?? '',
    transport: config.transport,
    faulty: config.transport === 'demo' && config.faulty === true,
    command: stdio?.command ?? '',
    args: stdio?.args ?? [],
    env: Object.entries(stdio?.env ?? {}) as Pair[],
    envFile: stdio?.envFile ?? '',
    minimalEnv: stdio?.minimalEnv === true,
    cwd: stdio?.cwd ?? '',
    watchFiles: stdio?.watchFiles ?? [],
    url: http?.url ?? '',
    headers: Object.entries(http?.headers ?? {}) as Pair[],
    caFile: http?.tls?.caFile ?? '',
    certFile: http?.tls?.certFile ?? '',
    keyFile: http?.tls?.keyFile ?? '',
    fingerprint: http?.tls?.fingerprint ?? '',
    grant: (http?.oauth?.grant ?? '') as NonNullable<NonNullable<HttpConfig['oauth']>['grant']> | '',
    clientId: http?.oauth?.clientId ?? '',
    clientSecret: http?.oauth?.clientSecret ?? '',
    clientMetadataUrl: http?.oauth?.clientMetadataUrl ?? '',
    privateKeyFile: http?.oauth?.privateKeyFile ?? '',
    signingAlgorithm: http?.oauth?.signingAlgorithm ?? '',
    issuer: http?.oauth?.issuer ?? '',
    scope: http?.oauth?.scope ?? '',
    callbackPort: String(http?.oauth?.callbackPort ?? ''),
    revision: (config.revision ?? '') as string,
    timeout: seconds(config.timeoutMs),
    totalTimeout: seconds(config.totalTimeoutMs),
    manual: config.manual === true,
    clientName: client?.name ?? '',
    clientVersion: client?.version ?? '',
    capabilities: client?.capabilities ? JSON.stringify(client.capabilities, null, 2) : '',
    roots: (client?.roots ?? []).map(({ uri, name }): Pair => [uri, name ?? '']),
  };
}

const filled = (pairs: Pair[]): Pair[] => pairs.filter(([name, value]) => name.trim() || value);

function tableError(pairs: Pair[], validName: RegExp, fold: (name: string) => string): string | undefined {
  const names = filled(pairs).map(([name]) => name.trim());
  const invalid = names.find((name) => !validName.test(name));
  if (invalid !== undefined) return invalid ? `“${invalid}” is not a valid name.` : 'A value has no name.';
  const folded = names.map(fold);
  const repeated = names.find((name, index) => folded.indexOf(fold(name)) < index);
  return repeated && `“${repeated}” is given twice.`;
}

function parseCapabilities(text: string): ClientProfile['capabilities'] {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function errorsOf(draft: Draft): DraftErrors {
  const unless = (isFine: unknown, message: string): string | undefined => (isFine ? undefined : message);
  const duration = (text: string) => unless(/^\s*(?:\d*\.?\d+)?\s*$/.test(text), 'Give seconds, such as 30 or 0.5.');
  const errors: DraftErrors = {
    timeout: duration(draft.timeout),
    totalTimeout: duration(draft.totalTimeout),
    capabilities: unless(!draft.capabilities.trim() || parseCapabilities(draft.capabilities), 'Give a JSON object.'),
    roots: unless(
      filled(draft.roots).every(([uri]) => uri.trim()),
      'A root has no URI.',
    ),
  };
  if (draft.transport === 'stdio') {
    errors.command = unless(draft.command.trim(), 'Give the program that starts the server.');
    errors.env = tableError(draft.env, /^[^=]+$/, (name) => name);
  } else if (draft.transport !== 'demo') {
    const port = Number(draft.callbackPort.trim() || 1);
    errors.url = unless(
      /^\s*(?:https?:\/\/.|\$\{)/i.test(draft.url),
      'Give an address that begins with http:// or https://.',
    );
    errors.headers = tableError(draft.headers, /^[\w!#$%&'*+.^`|~-]+$/, (name) => name.toLowerCase());
    errors.callbackPort = unless(Number.isInteger(port) && port >= 1 && port <= 65535, 'Give a port from 1 to 65535.');
  }
  return Object.fromEntries(Object.entries(errors).filter(([, message]) => message));
}

const text = (value: string): string | undefined => value.trim() || undefined;
const milliseconds = (value: string): number | undefined =>
  text(value) ? Math.round(Number(value) * 1000) : undefined;

/** Without its undefined members, and undefined when none is left. */
function compact<Value extends object>(value: Value): Value | undefined {
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return entries.length > 0 ? (Object.fromEntries(entries) as Value) : undefined;
}

const table = (pairs: Pair[]): Record<string, string> | undefined =>
  compact(Object.fromEntries(filled(pairs).map(([name, value]) => [name.trim(), value])));
const list = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);

function transportSettings(draft: Draft): ServerConfig {
  const { transport } = draft;
  if (transport === 'demo') return { transport, faulty: draft.faulty || undefined };
  if (transport === 'stdio') {
    return {
      transport,
      command: draft.command.trim(),
      args: draft.args,
      env: table(draft.env),
      envFile: text(draft.envFile),
      cwd: text(draft.cwd),
      minimalEnv: draft.minimalEnv || undefined,
      watchFiles: list(draft.watchFiles.filter(text)),
    };
  }
  return {
    transport,
    url: draft.url.trim(),
    headers: table(draft.headers),
    tls: compact({
      caFile: text(draft.caFile),
      certFile: text(draft.certFile),
      keyFile: text(draft.keyFile),
      fingerprint: text(draft.fingerprint),
    }),
    oauth: compact({
      grant: draft.grant || undefined,
      clientId: text(draft.clientId),
      clientSecret: text(draft.clientSecret),
      clientMetadataUrl: text(draft.clientMetadataUrl),
      privateKeyFile: text(draft.privateKeyFile),
      signingAlgorithm: text(draft.signingAlgorithm),
      issuer: text(draft.issuer),
      scope: text(draft.scope),
      callbackPort: Number(draft.callbackPort) || undefined,
    }),
  };
}

/** For a draft that has no errors. */
export function toConfig(draft: Draft): ServerConfig {
  const config: ServerConfig = {
    name: text(draft.name),
    ...transportSettings(draft),
    revision: isRevision(draft.revision) ? draft.revision : undefined,
    timeoutMs: milliseconds(draft.timeout),
    totalTimeoutMs: milliseconds(draft.totalTimeout),
    manual: draft.manual || undefined,
    client: compact({
      name: text(draft.clientName),
      version: text(draft.clientVersion),
      capabilities: parseCapabilities(draft.capabilities),
      roots: list(filled(draft.roots).map(([uri, name]) => ({ uri: uri.trim(), ...compact({ name: text(name) }) }))),
    }),
  };
  return compact(config) ?? config;
}
