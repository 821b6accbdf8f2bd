import { OAUTH_SECRET_NAMES } from '#core/config/secrets/oauth-names.ts';

// A tap is told no credentials beforehand, so it finds those of OAuth by the names that its RFCs give them.

/** A parameter of a form or of a URL, and a text member of a JSON object. */
const PARAMETER = new RegExp(`(?<=^|[?&#])(${OAUTH_SECRET_NAMES})(=)([^&#\\s"'<>]+)`, 'g');
const MEMBER = new RegExp(`(?<=")(${OAUTH_SECRET_NAMES})("\\s*:\\s*")([^"]+)`, 'g');

/** Takes OAuth's codes, tokens and secrets out of a head or a body, however short, and tells `learn` of each. */
export function withoutOAuthSecrets(bytes: Uint8Array, learn: (name: string, value: string) => void): Uint8Array {
  const text = Buffer.from(bytes).toString('latin1');
  const redact = (match: string, name: string, separator: string, value: string): string => {
    // Elsewhere than in a token request, a JSON member of this name is the code of an error.
    if (name === 'code' && separator !== '=' && !text.includes('grant_type')) return match;
    learn(name, value);
    if (separator === '=') learn(name, new URLSearchParams(`value=${value}`).get('value') ?? '');
    else learn(name, value.replaceAll('\\/', '/'));
    return `${name}${separator}[redacted:${name}]`;
  };
  const redacted = text.replace(PARAMETER, redact).replace(MEMBER, redact);
  return redacted === text ? bytes : Buffer.from(redacted, 'latin1');
}
