import type { JsonPath } from '#core/base/json/value.ts';

export interface SchemaProblem {
  /** Where in the value. For a missing property, where it should be. */
  path: JsonPath;
  /** Follows the path in a sentence, such as "is missing". */
  message: string;
}

export interface SchemaVerdict {
  problems: SchemaProblem[];
  /** Why the schema could not be applied. The value is then neither valid nor invalid. */
  unchecked?: string;
  /** The schema itself is at fault, so that no validator could apply it. */
  isBroken?: boolean;
}

/** `formats` enforces `format`, which JSON Schema 2020-12 treats as an annotation. */
export type Validate = (schema: unknown, value: unknown, options?: { formats?: boolean }) => SchemaVerdict;
