import * as sdk2 from '@modelcontextprotocol/core';
import * as sdk1 from '@modelcontextprotocol/sdk/types.js';
import type { core, ZodType } from 'zod';
import { arrayAt, at, isObject, type JsonObject, type JsonPath, objectAt } from '#core/base/json/value.ts';

export interface Objection {
  /** Relative to the message. */
  path: JsonPath;
  reason: string;
  /** The JSON-RPC envelope itself is rejected. */
  envelope?: true;
}

interface Sdk {
  name: string;
  speaksModern: boolean;
  envelopes: Record<string, ZodType>;
  /** By method. */
  results: Map<unknown, ZodType>;
  messages: Map<unknown, ZodType>;
}

/** The schemas that the SDK's `Client` parses each message with. Both versions give them the same names. */
function describe(name: string, sdk: typeof sdk1 | typeof sdk2, speaksModern: boolean): Sdk {
  const incoming = [...sdk.ServerNotificationSchema.options, ...sdk.ServerRequestSchema.options];
  return {
    name,
    speaksModern,
    envelopes: {
      request: sdk.JSONRPCRequestSchema,
      notification: sdk.JSONRPCNotificationSchema,
      result: sdk.JSONRPCResultResponseSchema,
      error: sdk.JSONRPCErrorResponseSchema,
    },
    results: new Map<string, ZodType>([
      ['initialize', sdk.InitializeResultSchema],
      ['server/discover', sdk2.DiscoverResultSchema],
      ['resources/list', sdk.ListResourcesResultSchema],
      ['resources/templates/list', sdk.ListResourceTemplatesResultSchema],
      ['resources/read', sdk.ReadResourceResultSchema],
      ['tools/list', sdk.ListToolsResultSchema],
      ['tools/call', sdk.CallToolResultSchema],
      ['prompts/list', sdk.ListPromptsResultSchema],
      ['prompts/get', sdk.GetPromptResultSchema],
      ['completion/complete', sdk.CompleteResultSchema],
      ...['ping', 'logging/setLevel', 'resources/subscribe', 'resources/unsubscribe'].map(
        (method): [string, ZodType] => [method, sdk.EmptyResultSchema],
      ),
    ]),
    messages: new Map(incoming.map((schema) => [schema.shape.method.value, schema])),
  };
}

export const SDKS = [describe('1.x', sdk1, false), describe('2.x', sdk2, true)];

/** In a union, the alternative with the fewest issues is most likely the intended one. */
function narrowest(issue: core.$ZodIssue, base: JsonPath): Objection {
  const path = [...base, ...(issue.path as JsonPath)];
  const closest = issue.code === 'invalid_union' && issue.errors.toSorted((a, b) => a.length - b.length)[0]?.[0];
  return closest ? narrowest(closest, path) : { path, reason: issue.message };
}

const objectionsOf = (schema: ZodType | undefined, value: unknown, base: JsonPath): Objection[] =>
  (schema?.safeParse(value).error?.issues ?? []).map((issue) => narrowest(issue, base));

const CACHEABLE = /\/list$|^resources\/read$/;

/** The SDK exports no schemas for what 2026-07-28 adds to a result, though its `Client` insists on these. */
function modernObjections(result: JsonObject, method: string): Objection[] {
  const required = CACHEABLE.test(method) ? ['resultType', 'ttlMs', 'cacheScope'] : ['resultType'];
  const missing = required.find((name) => result[name] === undefined && method !== 'server/discover');
  return missing ? [{ path: ['result', missing], reason: 'It is required' }] : [];
}

/** The SDK also exports no schema for the legacy rule that `outputSchema` describes an object. */
const legacyObjections = (result: JsonObject): Objection[] =>
  (arrayAt(result, 'tools') ?? []).flatMap((tool, position) =>
    objectAt(tool, 'outputSchema') && at(tool, 'outputSchema', 'type') !== 'object'
      ? [{ path: ['result', 'tools', position, 'outputSchema', 'type'], reason: 'expected "object"' }]
      : [],
  );

export interface Received {
  kind: string;
  message: JsonObject;
  /** Of the message, or of its request. */
  method: string;
  modern: boolean;
}

/** Why this version of the SDK would reject the message; empty if it would accept it. */
export function objectionsTo({ kind, message, method, modern }: Received, sdk: Sdk): Objection[] {
  const [envelope] = objectionsOf(sdk.envelopes[kind], message, []);
  if (envelope) return [{ ...envelope, envelope: true }];
  if (kind === 'error') return [];
  if (kind !== 'result') return objectionsOf(sdk.messages.get(method), message, []);
  const { result } = message;
  if (!isObject(result) || at(result, 'task') !== undefined) return [];
  if (modern && (result.resultType ?? 'complete') !== 'complete') return [];
  // Version 2 takes resultType off before it parses, in either era.
  const { resultType: _, ...rest } = result;
  const objections = objectionsOf(sdk.results.get(method), sdk.speaksModern ? rest : result, ['result']);
  if (modern) return [...modernObjections(result, method), ...objections];
  return sdk.speaksModern ? [...legacyObjections(result), ...objections] : objections;
}
