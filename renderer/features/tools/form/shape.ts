import { LosslessNumber } from 'lossless-json';
import { stringifyExact } from '#core/base/json/exact.ts';
import { arrayAt, at, isObject, type JsonObject, objectAt, stringAt } from '#core/base/json/value.ts';

// Reads of a schema only what a form needs. No pattern is run here, and the work on one field is bounded.

/** How many references and sub-schemas are followed for one field. */
const MOST_STEPS = 60;

export interface Option {
  value: unknown;
  label: string;
}

export type Kind = 'string' | 'number' | 'choice' | 'object' | 'array' | 'json';

/** One of the things that a field may be. */
export interface Variant {
  kind: Kind;
  label: string;
  /** With its references and `allOf` merged in. */
  schema: JsonObject;
  options: Option[];
}

export interface Shape {
  title?: string;
  description?: string;
  default?: unknown;
  nullable: boolean;
  /** At least one. */
  variants: Variant[];
}

export const isNumber = (value: unknown): boolean => typeof value === 'number' || value instanceof LosslessNumber;
export const isRecord = (value: unknown): value is JsonObject => isObject(value) && !isNumber(value);

function referenced(reference: string, root: unknown): unknown {
  if (reference !== '#' && !reference.startsWith('#/')) return undefined;
  const steps = reference.split('/').slice(1);
  try {
    return at(root, ...steps.map((step) => decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~')));
  } catch {
    return undefined;
  }
}

function merge(base: JsonObject, over: JsonObject): JsonObject {
  const merged = { ...base, ...over };
  if (isObject(base.properties) && isObject(over.properties))
    merged.properties = { ...base.properties, ...over.properties };
  if (Array.isArray(base.required) && Array.isArray(over.required))
    merged.required = [...new Set([...base.required, ...over.required])];
  return merged;
}

class Reader {
  readonly #root: unknown;
  #steps = 0;

  constructor(root: unknown) {
    this.#root = root;
  }

  /** `within` holds the schemas that led here, so that a cycle ends at once. */
  flatten(schema: unknown, within: unknown[] = []): JsonObject {
    if (!isRecord(schema) || within.includes(schema)) return {};
    if (schema.$ref === undefined && schema.allOf === undefined) return schema;
    const { $ref, allOf, ...own } = schema;
    const parts = [...(typeof $ref === 'string' ? [referenced($ref, this.#root)] : []), ...(arrayAt(allOf) ?? [])];
    let merged: JsonObject = {};
    for (const part of parts) {
      if (++this.#steps > MOST_STEPS) break;
      merged = merge(merged, this.flatten(part, [...within, schema]));
    }
    const name = stringAt($ref)?.split('/').at(-1);
    return merge({ name, ...merged }, own);
  }

  /** One schema for each alternative of `anyOf`, `oneOf` and a list of types. */
  alternatives(schema: JsonObject): JsonObject[] {
    const choices = arrayAt(schema, 'anyOf') ?? arrayAt(schema, 'oneOf');
    if (choices?.length && choices.every((choice) => at(choice, 'const') !== undefined)) {
      const labels = choices.map((choice) => at(choice, 'title'));
      return [{ enum: choices.map((choice) => at(choice, 'const')), enumNames: labels }];
    }
    // Alternatives that only demand properties leave the form as it is.
    const onlyDemand = choices?.every((choice) => isRecord(choice) && Object.keys(choice).join() === 'required');
    if (!choices || onlyDemand) {
      const types = schema.enum === undefined ? arrayAt(schema, 'type') : undefined;
      return types ? [...new Set(types)].slice(0, 7).map((type) => ({ ...schema, type })) : [schema];
    }
    const { anyOf: _anyOf, oneOf: _oneOf, title: _title, name: _name, ...shared } = schema;
    return choices.flatMap((choice) =>
      ++this.#steps > MOST_STEPS ? [] : this.alternatives(merge(shared, this.flatten(choice))),
    );
  }
}

function optionsOf(schema: JsonObject): Option[] {
  const listed = schema.const === undefined ? arrayAt(schema, 'enum') : [schema.const];
  return (listed ?? (schema.type === 'boolean' ? [true, false] : [])).map((value, position) => ({
    value,
    label:
      stringAt(schema, 'enumNames', position) ?? (typeof value === 'string' && value ? value : stringifyExact(value)),
  }));
}

function variantOf(schema: JsonObject): Variant {
  const options = optionsOf(schema);
  const type = stringAt(schema, 'type') ?? (schema.properties ? 'object' : schema.items ? 'array' : 'any');
  let kind: Kind = 'json';
  if (options.length > 0) kind = 'choice';
  else if (type === 'string' || type === 'array') kind = type;
  else if (type === 'number' || type === 'integer') kind = 'number';
  else if (type === 'object' && objectAt(schema, 'properties')) kind = 'object';
  const fallback = kind === 'choice' && type === 'any' ? 'choice' : type;
  return { kind, schema, options, label: stringAt(schema, 'title') ?? stringAt(schema, 'name') ?? fallback };
}

const ANYTHING: Shape = { nullable: false, variants: [variantOf({})] };
const shapes = new WeakMap<object, Shape>();

export function shapeOf(schema: unknown, root: unknown): Shape {
  if (!isRecord(schema)) return ANYTHING;
  const known = shapes.get(schema);
  if (known) return known;
  const reader = new Reader(root);
  const flat = reader.flatten(schema);
  const alternatives = reader.alternatives(flat);
  const variants = alternatives.filter(({ type }) => type !== 'null').map(variantOf);
  const shape = {
    title: stringAt(schema, 'title'),
    description: stringAt(flat, 'description') ?? stringAt(variants[0]?.schema, 'description'),
    default: flat.default,
    nullable: variants.length < alternatives.length || flat.nullable === true,
    variants: variants.length > 0 ? variants : ANYTHING.variants,
  };
  shapes.set(schema, shape);
  return shape;
}
