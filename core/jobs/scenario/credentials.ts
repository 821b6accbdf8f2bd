import { mapStrings } from '#core/base/json/exact-values.ts';
import { looksSecret, type Secret, secretsOf } from '#core/config/secrets/names.ts';
import type { Redactor } from '#core/trace/redactor.ts';
import { jsonIn } from './subjects.ts';

/** Longer text is a document, in which a search for `name=value` would cost much and mostly find prose. */
const LONGEST_SEARCHED = 4096;

/** Each known credential makes every later frame slower to record. */
const MAX_LEARNT = 300;

/** In a tool's data, a bare "key" is nearly always that of a record. */
export const isCredential = (name: string, value: string): boolean =>
  !/^keys?$/i.test(name) && !value.includes('[redacted:') && looksSecret(name, value);

function credentialsIn(data: unknown, found: Secret[] = []): Secret[] {
  mapStrings(data, (value, name) => {
    if (found.length >= MAX_LEARNT) return;
    if (isCredential(name, value)) found.push({ name, value });
    if (name === 'text' && /^\s*[{[]/.test(value)) credentialsIn(jsonIn(value), found);
    else if (value.length <= LONGEST_SEARCHED && /[=@"]/.test(value)) {
      const inUri = secretsOf({ transport: 'auto', url: value });
      found.push(...inUri.filter((each) => isCredential(each.name, each.value)));
    }
  });
  return found;
}

/** Adds the credentials in `data` to the redactor: members named like one, also in JSON text, and those in a URI. */
export function learnCredentials(redactor: Redactor, data: unknown): void {
  for (const { name, value } of credentialsIn(data)) redactor.add(name, value);
}
