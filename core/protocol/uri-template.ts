// URI templates (RFC 6570). url-template does the percent-encoding. The grammar and the joining of values are here,
// because it accepts any syntax, cuts prefixes inside a character, and sends an empty list as "name=".
import { parseTemplate as compile } from 'url-template';

export type Operator = '' | '+' | '#' | '.' | '/' | ';' | '?' | '&';

export interface TemplateVariable {
  name: string;
  explode: boolean;
  /** The most characters to take from the value, as in `{id:3}`. */
  prefix?: number;
  operator: Operator;
}

export interface TemplateError {
  error: string;
  /** Index into the template's text. */
  position: number;
}

/** Undefined leaves a variable out; an empty string does not. */
export type TemplateValues = Record<string, string | string[] | Record<string, string> | undefined>;

interface Expression {
  operator: Operator;
  variables: TemplateVariable[];
}

/** A string is literal text. */
type Part = string | Expression;

/** Appendix A. `reserved` lets reserved characters through unencoded. */
const STYLES: Record<Operator, { first: string; separator: string; named?: true; reserved?: true }> = {
  '': { first: '', separator: ',' },
  '+': { first: '', separator: ',', reserved: true },
  '#': { first: '#', separator: ',', reserved: true },
  '.': { first: '.', separator: '.' },
  '/': { first: '/', separator: '/' },
  ';': { first: ';', separator: ';', named: true },
  '?': { first: '?', separator: '&', named: true },
  '&': { first: '&', separator: '&', named: true },
};

/** Section 2.1. The apostrophe is allowed: the grammar omits it, but the section's own example has it. */
const NOT_LITERAL = /[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point} "<>\\^`|}]|%(?![\dA-Fa-f]{2})/u;
/** Section 2.3: letters, digits, underscores and escapes, with single dots between them. */
const NOT_NAME = /[^\w.%]|%(?![\dA-Fa-f]{2})|^\.|\.(?=\.|$)/u;

function literalError(character: string): string {
  if (character === '}') return 'This "}" has no opening brace';
  if (character === '%') return 'A "%" must be followed by two hex digits';
  return `${JSON.stringify(character)} must be percent-encoded`;
}

function parseVariable(spec: string, operator: Operator, position: number): TemplateVariable | TemplateError {
  const name = spec.split(/[:*]/, 1)[0] ?? '';
  const modifier = spec.slice(name.length);
  if (name === '') return { error: 'A variable name is missing', position };
  const bad = NOT_NAME.exec(name);
  if (bad)
    return {
      error: `${JSON.stringify(bad[0])} is not allowed here in a variable name`,
      position: position + bad.index,
    };
  if (modifier === '' || modifier === '*') return { name, explode: modifier === '*', operator };
  if (/^:[1-9]\d{0,3}$/.test(modifier)) return { name, explode: false, prefix: Number(modifier.slice(1)), operator };
  return { error: 'A modifier is either "*" or a length from ":1" to ":9999"', position: position + name.length };
}

function parseExpression(body: string, start: number): Expression | TemplateError {
  const operator = (body.charAt(0) in STYLES ? body.charAt(0) : '') as Operator;
  const variables: TemplateVariable[] = [];
  let position = start + operator.length;
  for (const spec of body.slice(operator.length).split(',')) {
    const variable = parseVariable(spec, operator, position);
    if ('error' in variable) return variable;
    variables.push(variable);
    position += spec.length + 1;
  }
  return { operator, variables };
}

function parseParts(text: string): Part[] | TemplateError {
  const parts: Part[] = [];
  for (const { 0: token, index } of text.matchAll(/\{[^{}]*\}?|[^{]+/g)) {
    if (token.startsWith('{')) {
      if (!token.endsWith('}')) return { error: 'This "{" is never closed', position: index };
      const expression = parseExpression(token.slice(1, -1), index + 1);
      if ('error' in expression) return expression;
      parts.push(expression);
    } else {
      const bad = NOT_LITERAL.exec(token);
      if (bad) return { error: literalError(bad[0]), position: index + bad.index };
      parts.push(token);
    }
  }
  return parts;
}

/** The variables in order of appearance, one entry for each use, or the first syntax error. */
export function parseTemplate(text: string): { variables: TemplateVariable[] } | TemplateError {
  const parts = parseParts(text);
  if ('error' in parts) return parts;
  return { variables: parts.flatMap((part) => (typeof part === 'string' ? [] : part.variables)) };
}

function encode(text: string, reserved: boolean | undefined): string {
  if (/\p{Cs}/u.test(text)) throw new Error('A value holds half of a surrogate pair, which a URI cannot express.');
  if (!reserved) return compile('{text}').expand({ text });
  // url-template leaves all text around a broken escape such as "%A" unencoded.
  return compile('{+text}').expand({ text: text.replace(/%(?![\dA-Fa-f]{2})/g, '%25') });
}

/** The pieces that a variable adds to its expression: none when it is undefined, which an empty list or map is too. */
function expandVariable({ name, explode, prefix, operator }: TemplateVariable, values: TemplateValues): string[] {
  const value = Object.hasOwn(values, name) ? values[name] : undefined;
  if (value === undefined) return [];
  const { named, reserved } = STYLES[operator];
  const encoded = (text: string): string => encode(text, reserved);
  const pair = (key: string, text: string): string => (text === '' && operator === ';' ? key : `${key}=${text}`);
  const labelled = (text: string): string => (named ? pair(name, text) : text);

  if (typeof value === 'string') return [labelled(encoded(prefix ? [...value].slice(0, prefix).join('') : value))];
  if (prefix) throw new Error(`"${name}" has the prefix :${prefix}, so its value must be text, not a list or a map.`);
  const items = Array.isArray(value) ? value : Object.entries(value).flat();
  if (items.length === 0) return [];
  if (!explode) return [labelled(items.map(encoded).join(','))];
  if (Array.isArray(value)) return value.map((item) => labelled(encoded(item)));
  return Object.entries(value).map(([key, item]) => pair(encoded(key), encoded(item)));
}

/** Throws when the template is invalid, or a value does not suit its variable. */
export function expandTemplate(text: string, values: TemplateValues): string {
  const parts = parseParts(text);
  if ('error' in parts) throw new Error(`Invalid URI template: ${parts.error} (character ${parts.position + 1}).`);
  const expanded = parts.map((part) => {
    if (typeof part === 'string') return encode(part, true);
    const { first, separator } = STYLES[part.operator];
    const pieces = part.variables.flatMap((variable) => expandVariable(variable, values));
    return pieces.length > 0 ? first + pieces.join(separator) : '';
  });
  return expanded.join('');
}

/** Marks the offsets in a URI at which the template, up to some part, can end. */
type Offsets = Uint8Array;

function afterLiteral(literal: string, uri: string, starts: Offsets): Offsets {
  const ends = new Uint8Array(starts.length);
  for (let at = starts.indexOf(1); at !== -1; at = starts.indexOf(1, at + 1)) {
    if (uri.startsWith(literal, at)) ends[at + literal.length] = 1;
  }
  return ends;
}

function afterExpression({ operator, variables }: Expression, uri: string, starts: Offsets): Offsets {
  const { first, separator, named, reserved } = STYLES[operator];
  const explodes = variables.some(({ explode }) => explode);
  const punctuation = `,${explodes || variables.length > 1 ? separator : ''}${named || explodes ? '=' : ''}`;
  const valueCharacter = reserved ? /[\w.~%:/?#[\]@!$&'()*+,;=-]/ : /[\w.~%-]/;
  // An exploded map brings names of its own.
  const openings = named && !explodes ? variables.map(({ name }) => first + name) : [first];

  const ends = new Uint8Array(starts.length);
  for (const opening of openings) {
    const opened = afterLiteral(opening, uri, starts);
    let inside = false;
    for (let at = opened.indexOf(1); at !== -1 && at <= uri.length; at++) {
      const character = uri.charAt(at);
      if (inside || opened[at]) ends[at] = 1;
      // After a name comes punctuation; more letters would make it another name.
      inside ||= opened[at] === 1 && (opening === first || punctuation.includes(character));
      inside &&= valueCharacter.test(character) || punctuation.includes(character);
    }
  }
  // Undefined variables expand to nothing at all.
  return ends.map((end, at) => end | (starts[at] ?? 0));
}

/**
 * Whether the URI has the form of an expansion of the template; false for an invalid template. Every expansion
 * matches. Prefix lengths, and names after the first in one expression, are not checked.
 * It never backtracks: for a given template, time is linear in the URI's length.
 */
export function matchesTemplate(text: string, uri: string): boolean {
  const parts = parseParts(text);
  if ('error' in parts) return false;
  let offsets: Offsets = new Uint8Array(uri.length + 1).fill(1, 0, 1);
  for (const part of parts) {
    offsets =
      typeof part === 'string' ? afterLiteral(encode(part, true), uri, offsets) : afterExpression(part, uri, offsets);
    if (!offsets.includes(1)) return false;
  }
  return offsets[uri.length] === 1;
}
