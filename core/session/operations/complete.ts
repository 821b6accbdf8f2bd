import { at, type JsonObject, sameJson, stringAt } from '#core/base/json/value.ts';
import { hasOnly, isTexts, type Operation, unlessEmpty } from './operation.ts';

export interface CompleteInput {
  complete: string;
  argument: string;
  value?: string;
  args?: JsonObject;
}

const referenceTo = (name: string): JsonObject =>
  /[{]|:\/\//.test(name) ? { type: 'ref/resource', uri: name } : { type: 'ref/prompt', name };

export const complete: Operation<CompleteInput> = {
  name: 'complete',
  schema: ({ name, text, texts }) => ({
    complete: name.describe('Completes an argument of this template or prompt.'),
    argument: name,
    value: text.optional().describe('What has been typed so far.'),
    args: texts.optional().describe('The arguments that are filled in already.'),
  }),
  texts: ['value', 'args'],
  run({ complete: of, argument: name, value = '', args = {} }, { connection, options, withMeta }) {
    const params = {
      ref: referenceTo(of),
      argument: { name, value },
      context: unlessEmpty(args) && { arguments: args },
    };
    return connection.request('completion/complete', withMeta(params), options);
  },
  recover(method, { ref, argument, context, ...more }) {
    const of = stringAt(ref, 'uri') ?? stringAt(ref, 'name');
    const [name, value] = [stringAt(argument, 'name'), stringAt(argument, 'value')];
    const args = at(context, 'arguments') ?? {};
    const fits =
      method === 'completion/complete' && of && name && value !== undefined && isTexts(args) && hasOnly(more);
    return fits && sameJson(ref, referenceTo(of))
      ? { complete: of, argument: name, value, args: unlessEmpty(args) }
      : undefined;
  },
};
