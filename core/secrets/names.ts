import type { ServerConfig } from '#core/contract/server-config.ts';

export interface Secret {
  name: string;
  value: string;
}

/** A shorter value would match innocent text wherever it is looked for. */
export const SHORTEST_SECRET = 8;

const CREDENTIAL_HEADER = /^(?:(?:proxy-)?authorization|(?:set-)?cookie)$/i;
const SECRET_WORD =
  /^(?:[a-z]*(?:token|secret|password|passwd)s?|(?:api|access|private|secret|app|auth|licen[cs]e)?keys?|pass|passphrase|pat|credentials?|auth|authorization|bearer|cookie|jwt|sig|signature)$/;
// As in TOKEN_URL or KEY_FILE, which say where a secret is.
const POINTER_WORD = /^(?:url|uri|endpoint|file|path|dir|name|type|mode|method|host|server)$/;

function nameSuggestsSecret(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
  return words.some((word) => SECRET_WORD.test(word)) && !POINTER_WORD.test(words.at(-1) ?? '');
}

export const looksSecret = (name: string, value: string): boolean =>
  CREDENTIAL_HEADER.test(name) ? value !== '' : value.length >= SHORTEST_SECRET && nameSuggestsSecret(name);

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Secrets inside a URL or a connection string, both as written and as the server will read them. */
function* embedded(name: string, text: string): Generator<Secret> {
  const found: Secret[] = [];
  const [, user = '', password] = /:\/\/([^/?#:\s]*)(?::([^/?#\s]*))?@/.exec(text) ?? [];
  // With no password, a long user name is a token.
  if (password || user.length >= 20) found.push({ name: `${name} password`, value: password || user });
  for (const [, key = '', value = ''] of text.matchAll(/(?:^|[?&#;])([\w.-]+)=([^&#;]+)/g)) {
    if (looksSecret(key, value)) found.push({ name: key, value });
  }
  for (const [, key = '', value = ''] of text.matchAll(/"([\w.-]+)"\s*:\s*"([^"]+)"/g)) {
    if (looksSecret(key, value)) yield* named(key, value);
  }
  for (const secret of found) yield* [secret, { ...secret, value: decoded(secret.value) }];
}

function* named(name: string, value: string): Generator<Secret> {
  if (!looksSecret(name, value)) return yield* embedded(name, value);
  yield { name, value };
  const token = /^(?:bearer|basic|token|dpop)\s+(\S+)$/i.exec(value)?.[1];
  if (token && token.length >= SHORTEST_SECRET) yield { name, value: token };
}

function* inArguments(args: readonly string[]): Generator<Secret> {
  for (const [index, argument] of args.entries()) {
    // `--api-key=x`, Docker's `-e TOKEN=x`, or `--header "Authorization: x"`.
    const [, name, value] = /^-*([\w.-]+)(?:=|:(?!\/\/)\s*)(.*)$/s.exec(argument) ?? [];
    if (name && value) yield* named(name, value);
    const option = /^--?([\w.-]+)$/.exec(args[index - 1] ?? '')?.[1];
    yield* named(option && !argument.startsWith('--') ? option : 'argument', argument);
  }
}

function* inConfig(config: ServerConfig): Generator<Secret> {
  if (config.transport === 'demo') return;
  if (config.transport === 'stdio') {
    for (const [name, value] of Object.entries(config.env ?? {})) yield* named(name, value);
    return yield* inArguments(config.args);
  }
  for (const [name, value] of Object.entries(config.headers ?? {})) yield* named(name, value);
  yield* embedded('URL', config.url);
  if (config.oauth?.clientSecret) yield { name: 'client secret', value: config.oauth.clientSecret };
}

/** Every credential in a server's settings, each value once. One may contain another, as a header does its token. */
export const secretsOf = (config: ServerConfig): Secret[] =>
  [...new Map([...inConfig(config)].reverse().map((secret) => [secret.value, secret])).values()].reverse();
