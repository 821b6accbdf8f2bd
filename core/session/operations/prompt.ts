import type { JsonObject } from '#core/base/json/value.ts';
import { requestToEnd } from '#core/client/request-to-end.ts';
import { hasOnly, isTexts, type Operation, unlessEmpty } from './operation.ts';

export const prompt: Operation<{ prompt: string; args?: JsonObject }> = {
  name: 'prompt',
  schema: ({ name, texts }) => ({ prompt: name.describe('Gets a prompt.'), args: texts.optional() }),
  texts: ['args'],
  run: ({ prompt: name, args = {} }, { connection, options, withMeta }) =>
    requestToEnd(connection, 'prompts/get', withMeta({ name, arguments: args }), options),
  recover: (method, { name, arguments: args = {}, ...more }) =>
    method === 'prompts/get' && name && typeof name === 'string' && isTexts(args) && hasOnly(more)
      ? { prompt: name, args: unlessEmpty(args) }
      : undefined,
};
