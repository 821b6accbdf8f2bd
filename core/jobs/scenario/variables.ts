import { asText, mapStrings } from '#core/base/json/exact-values.ts';
import type { Reference } from '#core/config/references.ts';
import { expand, formatReference, IN_STEPS, literal, referencesIn, variableValue } from '#core/config/references.ts';

export const VARIABLE_NAME = /^[A-Za-z_]\w*$/;

/** Keeps text that only looks like a variable from being replaced. */
export const verbatim = (text: string): string => literal(text, IN_STEPS);

export class Variables {
  readonly saved = new Map<string, unknown>();
  readonly #environment: NodeJS.ProcessEnv;

  constructor(environment: NodeJS.ProcessEnv) {
    this.#environment = environment;
  }

  get(reference: Reference): unknown {
    return reference.kind === 'env' ? variableValue(reference, this.#environment) : this.saved.get(reference.name);
  }

  text(text: string, quote = (value: string): string => value): string {
    return expand(text, (reference) => quote(asText(this.get(reference))), IN_STEPS);
  }

  /** A string that is nothing but a variable takes its value, of whatever type. */
  fill<Value>(value: Value): Value {
    return mapStrings(value, (text) => {
      const [first] = referencesIn(text, IN_STEPS);
      return first && formatReference(first) === text ? this.get(first) : this.text(text);
    }) as Value;
  }
}
