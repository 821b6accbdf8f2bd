import type { Operator } from './field.ts';

export class FilterError extends Error {
  readonly start: number;
  readonly end: number;
  /** Further typing at the end may make the filter valid. */
  readonly unfinished: boolean;

  constructor(message: string, { start, end }: TextRange, unfinished = false) {
    super(message);
    this.start = start;
    this.end = end;
    this.unfinished = unfinished;
  }
}

interface TextRange {
  start: number;
  end: number;
}

export interface Word extends TextRange {
  type: 'word';
  /** With an operator, the name before it; then `value` begins at `valueStart`. */
  name?: string;
  operator?: Operator | '!=';
  value: string;
  valueStart: number;
  quoted: boolean;
  unclosed: boolean;
}

export type Token = Word | (TextRange & { type: '(' | ')' | 'not' | 'or' | 'and' });

// A minus before a digit is a sign, so that an error code can be searched for.
const SYMBOL = /[()]|(?:-(?!\d)|!)|\|\|?|&&|(?:or|and|not)(?=[\s(]|$)/iy;
const SYMBOLS: Record<string, Exclude<Token['type'], 'word'>> = {
  '-': 'not',
  '!': 'not',
  '|': 'or',
  '||': 'or',
  '&&': 'and',
};
// `name://` begins a URI.
const FIELD_START = /([a-z]+)(?::?(!=|[<>]=?|=)|:(?!\/\/))/iy;

/** An unquoted value ends at a space, or at a closing parenthesis that it did not open. */
function bareEnd(text: string, from: number): number {
  let at = from;
  for (let depth = 0; at < text.length && !/\s/.test(text[at] as string); at++) {
    if (text[at] === '(') depth++;
    else if (text[at] === ')' && depth-- === 0) break;
  }
  return at;
}

function readValue(text: string, start: number): Pick<Word, 'value' | 'end' | 'quoted' | 'unclosed'> {
  const quote = text[start];
  let at = start;
  if (quote === '"' || quote === "'") {
    let value = '';
    for (at++; at < text.length && text[at] !== quote; at++) {
      if (text[at] === '\\' && (text[at + 1] === quote || text[at + 1] === '\\')) at++;
      value += text[at];
    }
    const unclosed = at === text.length;
    if (unclosed || bareEnd(text, ++at) === at) return { value, end: at, quoted: true, unclosed };
    // More follows the quote, as in "id":7. That is a piece of JSON, to be taken as typed.
  }
  const end = bareEnd(text, at);
  return { value: text.slice(start, end), end, quoted: false, unclosed: false };
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Never fails, so that a half-typed filter can be completed. */
export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  for (let start = 0; start < text.length; ) {
    if (/\s/.test(text[start] as string)) {
      start++;
      continue;
    }
    const symbol = matchAt(SYMBOL, text, start)?.[0].toLowerCase();
    if (symbol) tokens.push({ type: SYMBOLS[symbol] ?? (symbol as 'or'), start, end: start + symbol.length });
    else {
      const [opening = '', name, sign] = matchAt(FIELD_START, text, start) ?? [];
      const operator = (name && (sign ?? ':')) as Word['operator'];
      const valueStart = start + opening.length;
      tokens.push({ type: 'word', start, name, operator, valueStart, ...readValue(text, valueStart) });
    }
    start = (tokens.at(-1) as Token).end;
  }
  return tokens;
}

/** Quotes a value if the tokenizer would not otherwise read it back unchanged. */
export const quoteValue = (value: string): string =>
  /^$|[\s()]|^(?:["'<>=]|!=|\/\/)/.test(value) ? `"${value.replace(/["\\]/g, '\\$&')}"` : value;
