import { OAUTH_SECRET_NAMES } from '#core/config/secrets/oauth-names.ts';
import { parsePayload } from '#core/protocol/message.ts';
import type { Redactor } from '#core/trace/redactor.ts';

const IN_FORM = new RegExp(`^(?:${OAUTH_SECRET_NAMES})$`);
// A pattern, so that secrets are found in truncated or malformed JSON too.
const IN_JSON = /"(client_secret|(?:access|refresh|id|registration_access)_token)"\s*:\s*("(?:[^"\\]|\\.)*"?)/g;

/** Per text. Every later frame is searched for each secret, so a server must not be able to add thousands. */
const MAX_SECRETS = 16;

/** Tells the redactor of the credentials in a form, a query or a JSON document. */
export function learnSecrets(redactor: Redactor, text: string): void {
  const inForm = [...new URLSearchParams(text)].filter(([name]) => IN_FORM.test(name));
  for (const [name, value] of inForm.slice(0, MAX_SECRETS)) redactor.add(name, value);
  for (const [, name = '', source = ''] of [...text.matchAll(IN_JSON)].slice(0, MAX_SECRETS)) {
    const { value } = parsePayload(Buffer.from(source));
    if (typeof value === 'string') redactor.add(name, value);
    redactor.add(name, source.replace(/^"|"$/g, ''));
  }
}
