import type { Condition, Field } from './field.ts';
import { FIELDS, fieldNamed } from './fields.ts';
import { FilterError, type Token, tokenize, type Word } from './tokens.ts';

const FILTER_LIMITS = { length: 2000, nesting: 32, text: 200 } as const;

export type Term = { type: 'text'; text: string } | { type: 'field'; field: Field; condition: Condition };

/** An `and` of no parts lets everything through. */
export type Filter = Term | { type: 'not'; part: Filter } | { type: 'and' | 'or'; parts: Filter[] };

function termOf(word: Word, text: string): Filter {
  const { name, operator, value, start, valueStart, end } = word;
  const isLast = end === text.length;
  if (word.unclosed) throw new FilterError('This quote is not closed.', { start: valueStart, end }, true);
  const field = name === undefined ? undefined : fieldNamed(name);
  if (!field || !operator) {
    // A word that only ends in a colon, as in `Error: boom`, is text.
    if (name !== undefined && end > valueStart) {
      const names = FIELDS.map((each) => each.name).join(', ');
      const message = `There is no field "${name}". To search for this text, put it in quotes. The fields are ${names}.`;
      throw new FilterError(message, { start, end: start + name.length });
    }
    const sought = name === undefined ? value : text.slice(start, end);
    if (sought === '') throw new FilterError('There is nothing between these quotes.', word, isLast);
    if (sought.length <= FILTER_LIMITS.text) return { type: 'text', text: sought };
    throw new FilterError(`Text to search for can have at most ${FILTER_LIMITS.text} characters.`, word);
  }
  if (value === '') throw new FilterError(`A value must follow, as in ${field.example}.`, word, isLast);
  const condition = field.type.read(value, operator === '!=' ? '=' : operator);
  if (typeof condition !== 'function')
    throw new FilterError(condition.message, { start: valueStart, end }, isLast && condition.unfinished);
  const term: Term = { type: 'field', field, condition };
  return operator === '!=' ? { type: 'not', part: term } : term;
}

/** Negation binds tightest, then terms side by side, then `or`. Throws a FilterError. */
export function parseFilter(text: string): Filter {
  if (text.length > FILTER_LIMITS.length) {
    const place = { start: FILTER_LIMITS.length, end: text.length };
    throw new FilterError(`A filter can have at most ${FILTER_LIMITS.length} characters.`, place);
  }
  const tokens = tokenize(text);
  let at = 0;
  const takes = (type: Token['type']): boolean => tokens[at]?.type === type && ++at > 0;
  const joined = (type: 'and' | 'or', parts: Filter[]): Filter =>
    parts.length === 1 ? (parts[0] as Filter) : { type, parts };

  function single(depth: number): Filter {
    const token = tokens[at++];
    if (!token) throw new FilterError('Something must follow this.', tokens.at(-1) as Token, true);
    if (depth > FILTER_LIMITS.nesting) {
      throw new FilterError(`A filter can nest at most ${FILTER_LIMITS.nesting} levels deep.`, token);
    }
    if (token.type === 'word') return termOf(token, text);
    if (token.type === 'not') return { type: 'not', part: single(depth + 1) };
    if (token.type !== '(') throw new FilterError('A field or some text must come before this.', token);
    const inner = alternatives(depth + 1);
    if (takes(')')) return inner;
    throw new FilterError('This parenthesis is not closed.', token, true);
  }

  function alternatives(depth: number): Filter {
    const parts: Filter[] = [];
    do {
      const terms = [single(depth)];
      while (takes('and') || !['or', ')', undefined].includes(tokens[at]?.type)) terms.push(single(depth));
      parts.push(joined('and', terms));
    } while (takes('or'));
    return joined('or', parts);
  }

  if (tokens.length === 0) return { type: 'and', parts: [] };
  const filter = alternatives(0);
  const extra = tokens[at];
  if (extra) throw new FilterError('This parenthesis closes nothing.', extra);
  return filter;
}

export function faultIn(text: string): FilterError | undefined {
  try {
    parseFilter(text);
    return undefined;
  } catch (error) {
    if (error instanceof FilterError) return error;
    throw error;
  }
}
