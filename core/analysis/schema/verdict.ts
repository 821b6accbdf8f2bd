import type { JsonPath } from '#core/base/json/value.ts';

export interface SchemaProblem {
  /** Where in the value. For a missing property, where it should be. */
  path: JsonPath;
  /** Reads on from the path, such as "is missing". */
  message: string;
}

export interface SchemaVerdict {
  problems: SchemaProblem[];
  /** Why the schema could not be applied. The value is then neither valid nor invalid. */
  unchecked?: string;
}

/** `formats` makes `format` a condition; in JSON Schema 2020-12 it only annotates. */
export type Validate = (schema: unknown, value: unknown, options?: { formats?: boolean }) => SchemaVerdict;
