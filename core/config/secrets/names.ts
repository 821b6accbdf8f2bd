import { unescape as decodePercents } from 'node:querystring';
import type { ServerConfig } from '../server-config.ts';

export interface Secret {
  name: string;
  value: string;
}

/** `place` names the setting, as in `env.API_KEY`, and `start` is the secret's offset in its text. */
export interface LocatedSecret extends Secret {
  place: string;
  start: number;
  /** The whole value, when the secret is the token after a scheme such as `Bearer`. */
  withScheme?: string;
}

type Found = Omit<LocatedSecret, 'place'>;

/** A shorter value would also match ordinary text. */
export const SHORTEST_SECRET = 8;

const CREDENTIAL_HEADER = /^(?:(?:proxy-)?authorization|(?:set-)?cookie)$/i;
const SECRET_WORD =
  /^(?:[a-z]*(?:token|secret|password|passwd)s?|(?:api|access|private|secret|app|auth|licen[cs]e)?keys?|pass|passphrase|pat|credentials?|auth|authorization|bearer|cookie|jwt|sig|signature)$/;
// As in TOKEN_URL or KEY_FILE, which say where a secret is.
const POINTER_WORD = /^(?:url|uri|endpoint|file|path|dir|name|type|mode|method|host|server)$/;

export function nameSuggestsSecret(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
  return words.some((word) => SECRET_WORD.test(word)) && !POINTER_WORD.test(words.at(-1) ?? '');
}

export const looksSecret = (name: string, value: string): boolean =>
  CREDENTIAL_HEADER.test(name) ? value !== '' : value.length >= SHORTEST_SECRET && nameSuggestsSecret(name);

// A URL parameter, a field of a connection string or a shell assignment; then a member of a JSON object.
const PAIRS = [/(?:^|[?&#;\s])([\w.-]+)=([^&#;\s]+)/dg, /"([\w.-]+)"\s*:\s*"([^"]+)"/dg];

function* secretsInText(name: string, text: string, offset: number): Generator<Found> {
  const userInfo = /:\/\/([^/?#:\s]*)(?::([^/?#\s]*))?@/d.exec(text);
  // With no password, a long user name is a token.
  const group = userInfo?.[2] ? 2 : 1;
  const value = userInfo?.[group] ?? '';
  if (group === 2 || value.length >= 20) {
    yield { name: `${name} password`, value, start: offset + (userInfo?.indices?.[group]?.[0] ?? 0) };
  }
  for (const pair of PAIRS.flatMap((pattern) => [...text.matchAll(pattern)])) {
    const [, key = '', value = ''] = pair;
    if (looksSecret(key, value)) yield* secretsInValue(key, value, offset + (pair.indices?.[2]?.[0] ?? 0));
  }
}

function* secretsInValue(name: string, value: string, start = 0): Generator<Found> {
  if (!looksSecret(name, value)) return yield* secretsInText(name, value, start);
  const scheme = /^(?:bearer|basic|token|dpop) +(?=\S)/i.exec(value)?.[0];
  yield scheme
    ? { name, value: value.slice(scheme.length), start: start + scheme.length, withScheme: value }
    : { name, value, start };
}

function* secretsInArgument(argument: string, previous = ''): Generator<Found> {
  const option = /^--?([\w.-]+)$/.exec(previous)?.[1];
  yield* secretsInValue(option && !argument.startsWith('--') ? option : 'argument', argument);
  // As in `--api-key=x` and `--header "Authorization: x"`.
  const [prefix, name] = /^(?:--header=)?-{0,2}([\w.-]+)(?:=|:(?!\/\/) *)/.exec(argument) ?? [];
  const isScript = /^\w+=\S* /.test(argument);
  if (prefix && name && !isScript) yield* secretsInValue(name, argument.slice(prefix.length), prefix.length);
}

export function locateSecrets(config: ServerConfig): LocatedSecret[] {
  const at = (place: string, found: Iterable<Found>): LocatedSecret[] => [...found].map((one) => ({ ...one, place }));
  const inTable = (field: string, table: Record<string, string> = {}): LocatedSecret[] =>
    Object.entries(table).flatMap(([name, value]) => at(`${field}.${name}`, secretsInValue(name, value)));

  if (config.transport === 'demo') return [];
  if (config.transport === 'stdio') {
    const { args, env } = config;
    return [
      ...inTable('env', env),
      ...args.flatMap((text, i) => at(`args[${i}]`, secretsInArgument(text, args[i - 1]))),
    ];
  }
  const clientSecret = config.oauth?.clientSecret;
  return [
    ...inTable('headers', config.headers),
    ...at('url', secretsInText('URL', config.url, 0)),
    ...at('oauth.clientSecret', clientSecret ? [{ name: 'client secret', value: clientSecret, start: 0 }] : []),
  ];
}

/** Every credential in a server's settings, in each form that may be echoed. One may contain another. */
export function secretsOf(config: ServerConfig): Secret[] {
  const byValue = new Map<string, Secret>();
  for (const { name, value, withScheme } of locateSecrets(config)) {
    const forms =
      withScheme && value.length < SHORTEST_SECRET ? [withScheme] : [withScheme, value, decodePercents(value)];
    for (const form of forms) if (form && !byValue.has(form)) byValue.set(form, { name, value: form });
  }
  return [...byValue.values()];
}
