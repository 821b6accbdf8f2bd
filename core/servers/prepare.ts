import { resolve } from 'node:path';
import { parseEnv } from 'node:util';
import type { ServerConfig, StdioConfig } from '#core/contract/server-config.ts';
import { looksSecret, type Secret, secretsOf } from '#core/secrets/names.ts';
import { getSecret } from '#core/secrets/store.ts';
import { expand, formatReference, mapSettings, type Reference, referencesOf } from './references.ts';
import { expandTilde, readUserFile } from './user-file.ts';

export interface Prepared {
  config: ServerConfig;
  /** What must be kept out of the trace. */
  secrets: Secret[];
}

export function variableValue({ name, fallback }: Reference, environment: NodeJS.ProcessEnv): string | undefined {
  // Windows ignores the case of a name, and a copy of its environment does not.
  const sameName = (other: string): boolean => other.toUpperCase() === name.toUpperCase();
  const key = process.platform === 'win32' ? (Object.keys(environment).find(sameName) ?? name) : name;
  const value = Object.hasOwn(environment, key) ? environment[key] : undefined;
  return fallback === undefined ? value : value || fallback;
}

export function describeMissing({ kind, name, place }: Reference & { place: string }): string {
  if (kind === 'env') return `The variable ${name} is not set, and ${place} needs it.`;
  if (kind === 'input') return `The input ${name} has no value, and ${place} needs it.`;
  return `The secret for ${place} is not in the keychain. Enter it again, or give it as \${env:NAME}.`;
}

async function lookUp(reference: Reference, environment: NodeJS.ProcessEnv): Promise<string | undefined> {
  if (reference.kind === 'env') return variableValue(reference, environment);
  if (reference.kind === 'secret') return getSecret(reference.name);
  if (reference.kind === 'file') return (await readUserFile(expandTilde(reference.name))).trim();
  return undefined;
}

async function withEnvFile({ envFile, ...config }: StdioConfig): Promise<StdioConfig> {
  if (!envFile) return config;
  const fromFile = parseEnv(await readUserFile(resolve(expandTilde(envFile)))) as Record<string, string>;
  return { ...config, env: { ...fromFile, ...config.env } };
}

/**
 * The settings to connect with: references expanded and `envFile` merged under `env`.
 * Throws one error that names everything missing.
 */
export async function prepareConfig(config: ServerConfig, environment: NodeJS.ProcessEnv): Promise<Prepared> {
  const values = new Map<string, string>();
  const missing = new Set<string>();
  const referred: Secret[] = [];
  for (const reference of referencesOf(config)) {
    const { kind, name, place } = reference;
    const value = await lookUp(reference, environment);
    if (value === undefined) {
      missing.add(describeMissing(reference));
      continue;
    }
    values.set(formatReference(reference), value);
    // What comes from the keychain or a file is a secret whatever its name.
    if (looksSecret(kind === 'env' ? name : 'secret', value))
      referred.push({ name: kind === 'env' ? name : place, value });
  }
  if (missing.size > 0) throw new Error([...missing].join('\n'));

  const expanded = mapSettings(config, (text) => expand(text, (found) => values.get(formatReference(found)) ?? ''));
  const prepared = expanded.transport === 'stdio' ? await withEnvFile(expanded) : expanded;
  const secrets = secretsOf(prepared);
  const unseen = referred.filter(({ value }) => !secrets.some((secret) => secret.value === value));
  return { config: prepared, secrets: [...secrets, ...unseen] };
}
