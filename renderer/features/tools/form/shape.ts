import { stringifyExact } from '#core/base/json/exact.ts';
import { isMap } from '#core/base/json/exact-values.ts';
import { arrayAt, at, isObject, type JsonObject, objectAt, stringAt } from '#core/base/json/value.ts';

// Extracts what a form needs from a schema. No pattern is run here, and the work on one field is bounded.

/** How many references and sub-schemas are followed for one field. */
const MAX_STEPS = 60;

export interface Option {
  value: unknown;
  label: string;
}

export type FieldKind = 'string' | 'number' | 'choice' | 'object' | 'array' | 'json';

/** One alternative of a field's schema. */
export interface Variant {
  kind: FieldKind;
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

class SchemaReader {
  readonly #root: unknown;
  #steps = 0;

  constructor(root: unknown) {
    this.#root = root;
  }

  /** `within` holds the schemas that led here, so that a cycle ends at once. */
  flatten(schema: unknown, within: unknown[] = []): JsonObject {
    if (!isMap(schema) || within.includes(schema)) return {};
    if (schema.$ref === undefined && schema.allOf === undefined) return schema;
    const { $ref, allOf, ...own } = schema;
    const parts = [...(typeof $ref === 'string' ? [referenced($ref, this.#root)] : []), ...(arrayAt(allOf) ?? [])];
    let merged: JsonObject = {};
    for (const part of parts) {
      if (++this.#steps > MAX_STEPS) break;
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
    // Alternatives that consist only of `required` do not change the form.
    const onlyDemand = choices?.every((choice) => isMap(choice) && Object.keys(choice).join() === 'required');
    if (!choices || onlyDemand) {
      const types = schema.enum === undefined ? arrayAt(schema, 'type') : undefined;
      return types ? [...new Set(types)].slice(0, 7).map((type) => ({ ...schema, type })) : [schema];
    }
    const { anyOf: _anyOf, oneOf: _oneOf, title: _title, name: _name, ...shared } = schema;
    return choices.flatMap((choice) =>
      ++this.#steps > MAX_STEPS ? [] : this.alternatives(merge(shared, this.flatten(choice))),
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
  let kind: FieldKind = 'json';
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
  if (!isMap(schema)) return ANYTHING;
  const known = shapes.get(schema);
  if (known) return known;
  const reader = new SchemaReader(root);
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
