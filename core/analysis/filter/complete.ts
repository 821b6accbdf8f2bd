import { oneLine } from '#core/base/display.ts';
import type { FilterSource } from './field.ts';
import { FIELDS, fieldNamed } from './fields.ts';
import { quoteValue, tokenize } from './tokens.ts';

export interface FilterCompletion {
  /** The whole filter text with this completion applied. */
  value: string;
  label: string;
  hint?: string;
}

const MAX_COMPLETIONS = 20;
/** Bounds the work of a keystroke on a trace with a million requests. */
const MAX_CANDIDATES = 50_000;
const MAX_VALUE = 300;

/** What the word that ends at `cursor` could become: a field, or one of its values in this trace. */
export function completeFilter(text: string, cursor: number, source: FilterSource): FilterCompletion[] {
  const word = tokenize(text).find(({ end }) => end === cursor);
  if (word?.type !== 'word') return [];
  const typed = word.value.toLowerCase();
  const replacing = (start: number, by: string): string => text.slice(0, start) + by + text.slice(cursor);

  if (word.name === undefined) {
    return FIELDS.filter(({ name }) => !word.quoted && name.startsWith(typed)).map(({ name, type, about }) => ({
      value: replacing(word.start, name + type.operator),
      label: name + type.operator,
      hint: about,
    }));
  }
  const found = new Map<string, FilterCompletion>();
  let tried = 0;
  for (const { value, hint } of fieldNamed(word.name)?.type.suggest(source) ?? []) {
    if (++tried > MAX_CANDIDATES || found.size === MAX_COMPLETIONS) break;
    if (value === '' || found.has(value) || !value.toLowerCase().includes(typed)) continue;
    // A long value, or one with control characters, would be unreadable in the input.
    if (oneLine(value, MAX_VALUE) !== value) continue;
    found.set(value, { value: replacing(word.valueStart, quoteValue(value)), label: oneLine(value, 60), hint });
  }
  // Once the value is complete, the list would only cover the results.
  return found.has(word.value) ? [] : [...found.values()];
}
