import type { ServerConfig } from './server-config.ts';

/** `${env:NAME}`, `${env:NAME:-fallback}`, `${secret:NAME}`, `${file:PATH}` or `${input:ID}` in a setting. */
export interface Reference {
  kind: 'env' | 'secret' | 'file' | 'input';
  name: string;
  fallback?: string;
}

export interface PlacedReference extends Reference {
  place: string;
}

// A doubled opening brace, as in `${{env:NAME}`, stands for the text `${env:NAME}` itself.
const REFERENCE = /\$\{(\{*)(env|secret|file|input):([^{}]+)\}/g;

export const formatReference = ({ kind, name, fallback }: Reference): string =>
  `\${${kind}:${name}${fallback === undefined ? '' : `:-${fallback}`}}`;

/** Keeps text that only looks like a reference from being expanded. */
export const literal = (text: string): string => text.replace(REFERENCE, (match) => `\${${match.slice(1)}`);

function toReference(kind: Reference['kind'], body: string): Reference {
  const split = kind === 'env' ? body.indexOf(':-') : -1;
  return split < 0 ? { kind, name: body } : { kind, name: body.slice(0, split), fallback: body.slice(split + 2) };
}

/** Replaces the references that `replacement` has a value for. The rest stay, to be expanded later. */
export const substitute = (text: string, replacement: (reference: Reference) => string | undefined): string =>
  text.replace(REFERENCE, (match, braces: string, kind: Reference['kind'], body: string) =>
    braces ? match : (replacement(toReference(kind, body)) ?? match),
  );

/** The final text: every reference replaced, in one pass, so that no value is itself expanded. */
export const expand = (text: string, replacement: (reference: Reference) => string): string =>
  text.replace(REFERENCE, (match, braces: string, kind: Reference['kind'], body: string) =>
    braces ? `$${match.slice(2)}` : replacement(toReference(kind, body)),
  );

const referencesIn = (text: string): Reference[] =>
  [...text.matchAll(REFERENCE)]
    .filter((match) => !match[1])
    .map((match) => toReference(match[2] as Reference['kind'], match[3] ?? ''));

const EXPANDED_FIELDS = ['command', 'args', 'env', 'envFile', 'cwd', 'watchFiles', 'url', 'headers', 'tls', 'oauth'];

/** Changes each text that may hold a reference. `place` names it for the user, as in `env.API_KEY`. */
export function mapSettings<Config extends ServerConfig>(
  config: Config,
  change: (text: string, place: string) => string,
): Config {
  const walk = (value: unknown, place: string): unknown => {
    if (typeof value === 'string') return change(value, place);
    if (Array.isArray(value)) return value.map((item, index) => walk(item, `${place}[${index}]`));
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, walk(item, `${place}.${key}`)]));
  };
  return Object.fromEntries(
    Object.entries(config).map(([key, value]) => [key, EXPANDED_FIELDS.includes(key) ? walk(value, key) : value]),
  ) as Config;
}

export function referencesOf(config: ServerConfig): PlacedReference[] {
  const found: PlacedReference[] = [];
  mapSettings(config, (text, place) => {
    for (const reference of referencesIn(text)) found.push({ ...reference, place });
    return text;
  });
  return found;
}
