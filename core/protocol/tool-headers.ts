import { oneLine } from '#core/base/display.ts';
import { asText } from '#core/base/json/exact-values.ts';
import { at, formatPath, isObject, type JsonObject, type JsonPath } from '#core/base/json/value.ts';
import { encodeHeaderValue } from './mcp-headers.ts';

// 2026-07-28, Streamable HTTP, Custom Headers from Tool Parameters.

const ANNOTATION = 'x-mcp-header';
const TOKEN = /^[!#$%&'*+.^_`|~0-9A-Za-z-]+$/;
const PRIMITIVES: unknown[] = ['string', 'integer', 'boolean'];
/** Keywords that map arbitrary names to schemas. */
const SCHEMA_MAPS = ['properties', 'patternProperties', 'dependentSchemas', 'dependencies', '$defs', 'definitions'];
/** Keywords that hold data, which cannot contain annotations. */
const DATA = ['const', 'default', 'enum', 'examples'];

export interface HeaderAnnotations {
  /** Each valid annotation: the name after `Mcp-Param-`, and the path of its argument. */
  mirrored: { name: string; argument: JsonPath }[];
  /** Any of these makes the tool invalid. `path` leads to the annotation, within the input schema. */
  problems: { path: JsonPath; message: string }[];
}

function faultOf(node: JsonObject, argument: JsonPath | undefined, taken: Set<string>): string | undefined {
  const name = node[ANNOTATION];
  if (typeof name !== 'string' || !TOKEN.test(name)) return 'is not a valid name for an HTTP header';
  if (!argument?.length) return 'is not on a property that is reached through "properties" alone';
  const types = [node.type].flat().filter((type) => type !== 'null');
  if (types.length === 0 || !types.every((type) => PRIMITIVES.includes(type)))
    return 'is on a property that is not a string, integer or boolean';
  return taken.has(name.toLowerCase()) ? 'is used twice, whatever the letter case' : undefined;
}

export function headerAnnotations(inputSchema: unknown): HeaderAnnotations {
  const found: HeaderAnnotations = { mirrored: [], problems: [] };
  const taken = new Set<string>();
  const path: (string | number)[] = [];

  function check(node: JsonObject, isReachable: boolean): void {
    const argument = isReachable ? path.filter((_, position) => position % 2 === 1) : undefined;
    const fault = faultOf(node, argument, taken);
    const name = node[ANNOTATION] as string;
    if (fault) {
      const place = oneLine(formatPath(['inputSchema', ...path]), 120);
      const message = `${ANNOTATION} ${oneLine(JSON.stringify(name), 80)} at ${place} ${fault}.`;
      found.problems.push({ path: [...path, ANNOTATION], message });
    } else {
      taken.add(name.toLowerCase());
      found.mirrored.push({ name, argument: argument as JsonPath });
    }
  }

  /** `isReachable`: only `properties` leads from the root to this node. */
  function visit(node: unknown, isReachable: boolean, ...steps: JsonPath): void {
    path.push(...steps);
    if (Array.isArray(node)) for (const [position, child] of node.entries()) visit(child, false, position);
    else if (isObject(node)) {
      if (Object.hasOwn(node, ANNOTATION)) check(node, isReachable);
      for (const [keyword, value] of Object.entries(node)) {
        if (typeof value !== 'object' || DATA.includes(keyword)) continue;
        if (!SCHEMA_MAPS.includes(keyword) || !isObject(value)) visit(value, false, keyword);
        else for (const name in value) visit(value[name], isReachable && keyword === 'properties', keyword, name);
      }
    }
    path.length -= steps.length;
  }

  visit(inputSchema, true);
  return found;
}

/** The `Mcp-Param-*` headers of a call. Numbers may be those of `parseExact`. */
export function paramHeaders({ mirrored }: HeaderAnnotations, args: unknown): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const { name, argument } of mirrored) {
    const value = at(args, ...argument) ?? null;
    const text = asText(value);
    // Null, arrays and objects get no header.
    if (typeof value === 'string' || !/^[n[{]/.test(text)) headers[`Mcp-Param-${name}`] = encodeHeaderValue(text);
  }
  return headers;
}
