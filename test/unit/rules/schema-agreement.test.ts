import { existsSync, readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { objectionsTo, SDKS } from '#core/analysis/hosts/sdks.ts';
import { isObject } from '#core/base/json/value.ts';
import { isModern, REVISIONS, type Revision } from '#core/protocol/revisions.ts';
import { runs } from '../runs.ts';
import { Script } from './script.ts';

const FOLDER = new URL('../../../../shared/data/schema/', import.meta.url);
/** For each kind of message; every sample gives dozens of variants. */
const SAMPLES = 8;

/** The rules that stand for the schema. The others are about prose, or about more than one message. */
const SHAPE_RULE =
  /shape$|entry-invalid$|^resources\/(uri-invalid|template-syntax|contents-no-body|blob-not-base64|size-not-integer|annotations-invalid)|^jsonrpc\/(version|result-(xor-error|not-object|type-missing)|request-id-invalid|params-not-object|schema-violation)|cursor-type|^caching\/(hints-missing|ttl-invalid|scope-invalid)|schema-root|structured-not-object|^content\/(block-invalid|data-not-base64)|^mrtr\/(request-kind|state-not-string)|schema-not-flat|^subscriptions\/(ack-not-subset|id-missing|id-wrong)/;

const RESULTS = {
  initialize: 'InitializeResult',
  'server/discover': 'DiscoverResult',
  'resources/list': 'ListResourcesResult',
  'resources/templates/list': 'ListResourceTemplatesResult',
  'resources/read': 'ReadResourceResult',
  'tools/list': 'ListToolsResult',
  'tools/call': 'CallToolResult',
  'prompts/list': 'ListPromptsResult',
  'prompts/get': 'GetPromptResult',
  'completion/complete': 'CompleteResult',
  'subscriptions/listen': 'SubscriptionsListenResult',
  'tasks/get': 'GetTaskResult',
  'tasks/list': 'ListTasksResult',
  'x/other': 'EmptyResult',
  'x/interim': 'InputRequiredResult',
};

const FORMATS = {
  uri: ['desk://a/b%20c?d#e', 'urn:a:b', 'https://u@[::1]:80/'],
  'uri-template': ['desk://{a}', 'desk://a{/b*,c:3}{?d}'],
  byte: ['', 'YQ==', 'AAEC/w+A'],
};
const ODD_VALUES = [
  null,
  true,
  0,
  -1,
  1.5,
  7,
  '',
  'a b',
  '{a',
  'a:%',
  'text',
  'object',
  'user',
  [],
  ['a'],
  [1],
  [{}],
  {},
  { a: 1 },
  { a: {} },
];

function load(revision: Revision) {
  const schema = JSON.parse(readFileSync(new URL(`${revision}.json`, FOLDER), 'utf8'));
  const section = schema.$defs ? '$defs' : 'definitions';
  const definitions = schema[section];
  // schema.ts, which the specification calls its source of truth, allows null and fractions here.
  if (definitions.JSONValue) definitions.JSONValue = {};
  const ajv = addFormats(new (schema.$defs ? Ajv2020 : Ajv)({ strict: false })).addSchema(schema, 'mcp');
  const isValid = (name: string, value: unknown) => ajv.validate(`mcp#/${section}/${name}`, value);
  return { definitions, isValid };
}

/** Values that a schema allows, made from the schema itself. */
function arbitraryOf(schema, definitions): fc.Arbitrary<unknown> {
  const of = (inner) => arbitraryOf(inner, definitions);
  if (schema.$ref) return of(definitions[schema.$ref.split('/').pop()]);
  if (schema.anyOf) return fc.oneof(...schema.anyOf.map(of));
  if (schema.allOf) return fc.tuple(...schema.allOf.map(of)).map((parts) => Object.assign({}, ...parts));
  if ('const' in schema || schema.enum) return fc.constantFrom(...(schema.enum ?? [schema.const]));
  if (Array.isArray(schema.type)) return fc.oneof(...schema.type.map((type) => of({ ...schema, type })));
  if (schema.type === 'array') return fc.array(of(schema.items), { maxLength: 2 });
  if (schema.type === 'object' && schema.properties) {
    const members = Object.fromEntries(Object.entries(schema.properties).map(([name, inner]) => [name, of(inner)]));
    return fc.record(members, { requiredKeys: schema.required ?? [] });
  }
  if (schema.type === 'object')
    return fc.dictionary(
      fc.constantFrom('a', 'b'),
      of(isObject(schema.additionalProperties) ? schema.additionalProperties : {}),
      { maxKeys: 2 },
    );
  const samples = {
    string: FORMATS[schema.format] ?? ['a', ''],
    integer: [0, 3],
    number: [0, 0.5, 1],
    boolean: [true, false],
    null: [null],
  };
  return fc.constantFrom(...(samples[schema.type] ?? ['a', 1, null, {}]));
}

function* placesIn(value: unknown): Generator<[object, string]> {
  if (typeof value !== 'object' || value === null) return;
  for (const [key, child] of Object.entries(value)) {
    yield [value, key];
    yield* placesIn(child);
  }
}

/** The message itself, and for each place in it one copy without that member and some with another value. */
function* variantsOf(message: object, fixed: string[], salt: number) {
  const copy = () => JSON.parse(JSON.stringify(message));
  yield copy();
  for (const position of [...placesIn(copy())].keys()) {
    for (const odd of [undefined, ODD_VALUES[(salt + position) % ODD_VALUES.length]]) {
      const variant = copy();
      const [parent, key] = [...placesIn(variant)][position];
      if (parent === variant && fixed.includes(key)) continue;
      parent[key] = odd;
      yield JSON.parse(JSON.stringify(variant));
    }
  }
}

interface Subject {
  name: string;
  arbitrary: fc.Arbitrary<object>;
  /** The members that make it this kind of message. */
  fixed: string[];
  isValid: (message) => boolean;
  request?: string;
}

function subjectsOf(revision: Revision): Subject[] {
  const { definitions, isValid } = load(revision);
  const of = (name: string) => arbitraryOf(definitions[name], definitions) as fc.Arbitrary<object>;
  const named = (...names: string[]) => names.find((name) => definitions[name]) as string;
  const members = (union: string): string[] => definitions[union]?.anyOf.map(({ $ref }) => $ref.split('/').pop()) ?? [];
  const incoming = (union: string, envelope: string, more: object) =>
    members(union).map((name) => ({
      name,
      arbitrary: of(name).map((body) => ({ jsonrpc: '2.0', ...body, ...more })),
      fixed: ['method', 'id'],
      isValid: (message) => isValid(envelope, message) && isValid(name, message),
    }));
  const results = Object.entries(RESULTS)
    .filter(([, name]) => definitions[name])
    .map(([request, name]) => {
      const resultType = !isModern(revision) ? undefined : request === 'x/interim' ? 'input_required' : 'complete';
      return {
        name,
        request,
        arbitrary: of(name).map((result) => ({ jsonrpc: '2.0', id: 0, result: { ...result, resultType } })),
        fixed: ['id'],
        isValid(message) {
          // resultType says which schema holds: an extension's result has only the common members.
          const given = message.result?.resultType;
          const isOwn = !resultType || given === resultType || (typeof given !== 'string' && resultType === 'complete');
          return (
            isValid(named('JSONRPCResultResponse', 'JSONRPCResponse'), message) &&
            isValid(isOwn ? name : 'Result', message.result)
          );
        },
      };
    });
  const error = named('JSONRPCErrorResponse', 'JSONRPCError');
  return [
    ...results,
    {
      name: error,
      request: 'x/other',
      arbitrary: of(error).map((body) => ({ ...body, id: 0 })),
      fixed: ['id'],
      isValid: (message) => isValid(error, message),
    },
    ...incoming('ServerNotification', 'JSONRPCNotification', {}),
    ...incoming('ServerRequest', 'JSONRPCRequest', { id: 1 }),
  ];
}

/** Rules that compare a message with what came before have nothing to go on here, so only shapes remain. */
function faultsOf(script: Script, { request }: Subject, message: object) {
  if (request) script.ask(request, { protocolVersion: script.revision });
  script.line(request ? { ...message, id: script.id } : message);
  return script.findings.ofFrame(script.model.frames.length - 1);
}

describe.skipIf(!existsSync(FOLDER)).each(REVISIONS)('the shapes of %s (needs ../shared/data/schema)', (revision) => {
  test('agree with the official schema', () => {
    const verdicts = { true: 0, false: 0 };
    for (const subject of subjectsOf(revision)) {
      for (const [salt, sample] of fc.sample(subject.arbitrary, runs(SAMPLES)).entries()) {
        for (const message of variantsOf(sample, subject.fixed, salt * 7)) {
          // A changed version would put the message under the schema of another revision.
          if (subject.request === 'initialize' && typeof message.result?.protocolVersion === 'string')
            message.result.protocolVersion = revision;
          const script = new Script({ revision }).start();
          const found = faultsOf(script, subject, message);
          const faults = found.filter(
            ({ rule, message: text }) =>
              SHAPE_RULE.test(rule) && !/request (had|has)|grants|which subscription/.test(text),
          );
          const valid = subject.isValid(message);
          verdicts[`${valid}`]++;
          if (valid !== (faults.length === 0))
            expect({ message, faults }).toBe(`${subject.name}: ${valid ? 'valid' : 'invalid'}`);
          // core/analysis/hosts relies on this to pass over sound notifications.
          if (found.length > 0 || !subject.name.endsWith('Notification')) continue;
          const received = { kind: 'notification', message, method: message.method, modern: isModern(revision) };
          for (const sdk of SDKS)
            if (sdk.speaksModern || !received.modern)
              expect(objectionsTo(received, sdk), JSON.stringify(message)).toEqual([]);
        }
      }
    }
    expect(Math.min(verdicts.true, verdicts.false)).toBeGreaterThan(300);
  });
});
