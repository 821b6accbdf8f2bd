import { asText, mapStrings } from './values.ts';

export const VARIABLE_NAME = /^[A-Za-z_]\w*$/;

/** `${name}` for a saved value, and `${env:NAME}` or `${env:NAME:-fallback}` for one from the environment. */
export interface Variable {
  name: string;
  fromEnvironment: boolean;
  fallback?: string;
}

// As in a server's settings, a doubled opening brace stands for the text itself.
const REFERENCE = /\$\{(\{*)(?:env:([^{}:]+)(?::-([^{}]*))?|([A-Za-z_]\w*))\}/g;

const variableOf = ([, , inEnvironment, fallback, saved]: (string | undefined)[]): Variable => ({
  name: (inEnvironment ?? saved) as string,
  fromEnvironment: inEnvironment !== undefined,
  fallback,
});

export const variablesIn = (text: string): Variable[] =>
  [...text.matchAll(REFERENCE)].filter(([, braces]) => !braces).map(variableOf);

export const interpolate = (text: string, textOf: (variable: Variable) => string): string =>
  text.replace(REFERENCE, (...match: string[]) => (match[1] ? `$${match[0]?.slice(2)}` : textOf(variableOf(match))));

/** Keeps text that only looks like a variable from being replaced. */
export const verbatim = (text: string): string => text.replace(REFERENCE, (match) => `\${${match.slice(1)}`);

/** The values that a test's steps can name. */
export class Variables {
  readonly saved = new Map<string, unknown>();
  readonly #environment: NodeJS.ProcessEnv;

  constructor(environment: NodeJS.ProcessEnv) {
    this.#environment = environment;
  }

  get({ name, fromEnvironment, fallback }: Variable): unknown {
    if (!fromEnvironment) return this.saved.get(name);
    const value = Object.hasOwn(this.#environment, name) ? this.#environment[name] : undefined;
    return fallback === undefined ? value : value || fallback;
  }

  text(text: string, quote = (value: string): string => value): string {
    return interpolate(text, (variable) => quote(asText(this.get(variable))));
  }

  /** A string that is nothing but a variable takes its value, of whatever type. */
  fill<Value>(value: Value): Value {
    return mapStrings(value, (text) => {
      const [first] = text.matchAll(REFERENCE);
      return first?.[0] === text && !first[1] ? this.get(variableOf(first)) : this.text(text);
    }) as Value;
  }
}
