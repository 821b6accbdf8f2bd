import { stringifyExact } from '#core/base/json/exact.ts';
import { isMap, isNumeric } from '#core/base/json/exact-values.ts';
import { arrayAt, at, type JsonObject, type JsonPath, objectAt } from '#core/base/json/value.ts';
import { type Shape, shapeOf, type Variant } from './shape.ts';

// A form is a flat list of rows. Only what is set has rows below it, so a recursive schema unfolds as it is filled in.

export const MAX_LISTED_OPTIONS = 40;
const DEEPEST = 12;
/** A partly typed number, which is held as a string until it is complete. */
const PARTIAL_NUMBER = /^(?:-|-?\d+\.|-?[\d.]+e[-+]?)$/i;

export interface FormRow {
  /** Its path as JSON. */
  key: string;
  path: JsonPath;
  required: boolean;
  shape: Shape;
  variant: Variant;
  /** Undefined when unset. */
  value: unknown;
  /** For an array of distinct values from a short enum, shown as checkboxes: the items' variant. */
  ticks?: Variant;
}

/** The variant that the user picked, by a row's key. */
export type Picked = Record<string, number>;

export const isSame = (one: unknown, other: unknown): boolean =>
  one === other ||
  (typeof one === 'object' && typeof other === 'object' && stringifyExact(one) === stringifyExact(other));

export function accepts({ kind, options }: Variant, value: unknown): boolean {
  if (kind === 'choice') return options.some((option) => isSame(option.value, value));
  if (kind === 'string') return typeof value === 'string';
  if (kind === 'number') return isNumeric(value);
  return kind === 'json' || (kind === 'array' ? Array.isArray(value) : isMap(value));
}

/** Scores how well a value fits a variant. An object gains for each known property, and loses for a wrong constant. */
function fitScore(variant: Variant, value: unknown): number {
  if (!accepts(variant, value)) return Number.NEGATIVE_INFINITY;
  if (variant.kind !== 'object') return 0;
  const worth = ([name, given]: [string, unknown]): number => {
    const property = at(variant.schema, 'properties', name);
    const constant = at(property, 'const');
    return property === undefined ? 0 : constant === undefined || isSame(constant, given) ? 1 : -100;
  };
  return Object.entries(value as JsonObject).reduce((sum, member) => sum + worth(member), 0);
}

function variantFor({ variants }: Shape, value: unknown, picked = 0): Variant {
  let best = variants[picked] ?? (variants[0] as Variant);
  if (value === undefined || value === null || variants.length === 1) return best;
  if (best.kind === 'number' && typeof value === 'string' && PARTIAL_NUMBER.test(value)) return best;
  for (const variant of variants) if (fitScore(variant, value) > fitScore(best, value)) best = variant;
  return best;
}

export const itemSchema = ({ schema }: Variant, position: number): unknown =>
  at(schema, 'prefixItems', position) ?? at(schema, 'items', position) ?? objectAt(schema, 'items');

function ticksOf(variant: Variant, value: unknown, root: unknown): Variant | undefined {
  const [item, other] = shapeOf(objectAt(variant.schema, 'items'), root).variants as [Variant, Variant?];
  const isFew = item.kind === 'choice' && !other && item.options.length <= MAX_LISTED_OPTIONS;
  const given = arrayAt(value) ?? [];
  return isFew && new Set(given).size === given.length && given.every((each) => accepts(item, each)) ? item : undefined;
}

function* rowsBelow(
  parent: Pick<FormRow, 'path' | 'variant' | 'value'>,
  root: unknown,
  picked: Picked,
): Generator<FormRow> {
  const { path, variant, value } = parent;
  const rowsAt = function* (step: string | number, schema: unknown, required: boolean): Generator<FormRow> {
    const [place, given, shape] = [[...path, step], at(value, step), shapeOf(schema, root)];
    const key = JSON.stringify(place);
    const chosen = variantFor(shape, given, picked[key]);
    const row: FormRow = { key, path: place, required, shape, value: given, variant: chosen };
    if (row.variant.kind === 'array') row.ticks = ticksOf(row.variant, given, root);
    yield row;
    if (!row.ticks && place.length < DEEPEST) yield* rowsBelow(row, root, picked);
  };
  if (variant.kind === 'array' && Array.isArray(value)) {
    for (const position of value.keys()) yield* rowsAt(position, itemSchema(variant, position), true);
  } else if (variant.kind === 'object' && (isMap(value) || path.length === 0)) {
    const properties = objectAt(variant.schema, 'properties') ?? {};
    const required = new Set(arrayAt(variant.schema, 'required'));
    for (const name of Object.keys(properties)) yield* rowsAt(name, properties[name], required.has(name));
    for (const name of Object.keys(isMap(value) ? value : {})) {
      if (!Object.hasOwn(properties, name)) yield* rowsAt(name, variant.schema.additionalProperties, false);
    }
  }
}

/** The row of the whole value, which is shown only where there is a variant to pick. */
export function rootRow(schema: unknown, value: unknown, picked: Picked): FormRow {
  const shape = shapeOf(schema, schema);
  return { key: '[]', path: [], required: true, shape, value, variant: variantFor(shape, value, picked['[]']) };
}

/** The first `most` rows. Later rows are never computed. */
export function rowsOf(schema: unknown, value: unknown, picked: Picked, most: number): FormRow[] {
  const rows: FormRow[] = [];
  for (const row of rowsBelow(rootRow(schema, value, picked), schema, picked)) if (rows.push(row) === most) break;
  return rows;
}

/** A field's initial value. An object gets the required properties that have a default or one possible value. */
export function startingValue(variant: Variant, root: unknown, budget = { fields: 40 }): unknown {
  const { kind, schema, options } = variant;
  if (kind === 'choice') return options[0]?.value;
  if (kind !== 'object') return { string: '', number: 0, array: [], json: schema.type === 'object' ? {} : null }[kind];
  const members: [string, unknown][] = [];
  for (const name of arrayAt(schema, 'required') ?? []) {
    if (typeof name !== 'string' || --budget.fields < 0) break;
    const shape = shapeOf(at(schema, 'properties', name), root);
    const [only, other] = shape.variants as [Variant, Variant?];
    const isKnown = !other && !shape.nullable && (only.kind === 'object' || only.options.length === 1);
    const value = shape.default !== undefined || !isKnown ? shape.default : startingValue(only, root, budget);
    if (value !== undefined) members.push([name, value]);
  }
  return Object.fromEntries(members);
}

/** A copy of `whole` with `value` at `path`; undefined removes the property or item. */
export function withValue(whole: unknown, [step, ...rest]: JsonPath, value: unknown): unknown {
  if (step === undefined) return value;
  const child = withValue(at(whole, step), rest, value);
  if (typeof step === 'number')
    return (arrayAt(whole) ?? []).toSpliced(step, 1, ...(child === undefined ? [] : [child]));
  const members = Object.entries({ ...(isMap(whole) ? whole : {}), [step]: child });
  return Object.fromEntries(members.filter(([, member]) => member !== undefined));
}
