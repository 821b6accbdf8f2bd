import type { ServerConfig } from '#core/contract/server-config.ts';
import type { Answer, Question } from '#core/contract/servers.ts';
import { nameSuggestsSecret } from '#core/secrets/names.ts';
import { setSecret } from '#core/secrets/store.ts';
import { unresolved } from './prepare.ts';
import { literal, mapSettings, substitute } from './references.ts';
import { referTo, revealSecrets } from './sealing.ts';

/** What must be supplied before this server can be reached: inputs, unset variables and lost secrets. */
export async function questionsFor(config: ServerConfig, environment: NodeJS.ProcessEnv): Promise<Question[]> {
  const questions = new Map<string, Question>();
  for (const { kind, name, place } of unresolved((await revealSecrets(config)).config, environment)) {
    if (kind === 'file') continue;
    const question = questions.get(`${kind}:${name}`) ?? {
      kind,
      name,
      places: [],
      secret: kind !== 'env' || nameSuggestsSecret(name),
    };
    questions.set(`${kind}:${name}`, { ...question, places: [...new Set([...question.places, place])] });
  }
  return [...questions.values()];
}

export async function withAnswers(config: ServerConfig, answers: Answer[]): Promise<ServerConfig> {
  const texts = new Map<string, string>();
  for (const { kind, name, value, secret } of answers) {
    if (kind === 'secret') await setSecret(name, literal(value));
    else texts.set(`${kind}:${name}`, secret && value ? referTo({ name, value: literal(value) }) : literal(value));
  }
  return mapSettings(config, (text) => substitute(text, ({ kind, name }) => texts.get(`${kind}:${name}`)));
}
