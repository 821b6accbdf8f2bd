import { Column, type TextColumn } from '#core/base/column.ts';
import type { Condition, FieldType, FilterSource, InvalidValue, Operator } from './field.ts';
import { wildcard } from './wildcard.ts';

const NOT_A_NUMBER: InvalidValue = { message: 'This field is no number, so it takes : or = and not < or >.' };
const compares = (operator: Operator): boolean => operator !== ':' && operator !== '=';

export interface Choice {
  hint?: string;
  condition: Condition;
}

export const choiceType = (choices: Record<string, Choice>): FieldType => ({
  operator: ':',
  suggest: () => Object.entries(choices).map(([value, { hint }]) => ({ value, hint })),
  read(typed, operator) {
    if (compares(operator)) return NOT_A_NUMBER;
    const value = typed.toLowerCase();
    const names = Object.keys(choices);
    if (names.includes(value)) return (choices[value] as Choice).condition;
    return {
      message: `Expected one of ${names.join(', ')}.`,
      unfinished: names.some((name) => name.startsWith(value)),
    };
  },
});

/** One of `names`, each with a condition of the same form. */
export const namesType = <Name extends string>(
  names: readonly Name[],
  conditionOf: (name: Name, position: number) => Condition,
): FieldType =>
  choiceType(Object.fromEntries(names.map((name, position) => [name, { condition: conditionOf(name, position) }])));

/** One of `names`, for a column of the index that holds positions in `names`. */
export const listType = (names: readonly string[], columnOf: (source: FilterSource) => Column): FieldType =>
  namesType(names, (_, position) => (source) => {
    const column = columnOf(source);
    return (frame) => column.get(frame) === position;
  });

type Fits = (text: string) => boolean;
type Matcher = (value: string) => Fits;

/** `=` asks for exactly the value. After `:`, case is ignored, and a value without `*` is given to `loosely`. */
function textTest(value: string, operator: Operator, loosely: Matcher): Fits {
  if (operator === '=') return (text) => text === value;
  const fits = (value.includes('*') ? wildcard : loosely)(value.toLowerCase());
  return (text) => fits(text.toLowerCase());
}

export const anywhere: Matcher = (value) => (text) => text.includes(value);

/** `read` and `resources` both fit `resources/read`, while `initialize` does not fit `notifications/initialized`. */
export const wholeSegments: Matcher = (value) => (text) => `/${text}/`.includes(`/${value.replace(/\/$/, '')}/`);

/** Tests a column of strings, each distinct one only once. */
export function columnTest(column: TextColumn, fits: Fits): (frame: number) => boolean {
  const verdicts = new Column(Uint8Array);
  verdicts.push(0);
  return (frame) => {
    const code = column.codes.get(frame);
    while (verdicts.length <= code) verdicts.push(Number(fits(column.values[verdicts.length] as string)));
    return verdicts.get(code) === 1;
  };
}

export const textType = (
  loosely: Matcher,
  condition: (fits: Fits) => Condition,
  suggest: FieldType['suggest'],
): FieldType => ({
  operator: ':',
  suggest,
  read: (value, operator) => (compares(operator) ? NOT_A_NUMBER : condition(textTest(value, operator, loosely))),
});

interface NumberOptions {
  /** The factor for each suffix. */
  units?: Record<string, number>;
  operator?: Operator;
  suggest?: FieldType['suggest'];
}

const COMPARISONS: Record<Operator, (limit: number) => (value: number) => boolean> = {
  ':': (limit) => (value) => value === limit,
  '=': (limit) => (value) => value === limit,
  '>': (limit) => (value) => value > limit,
  '>=': (limit) => (value) => value >= limit,
  '<': (limit) => (value) => value < limit,
  '<=': (limit) => (value) => value <= limit,
};

/** A number to compare with, or a range `low..high`. A frame that has no such number fits neither. */
export function numberType(
  numberOf: (source: FilterSource) => (frame: number) => number | undefined,
  { units = {}, operator = ':', suggest = () => [] }: NumberOptions = {},
): FieldType {
  const suffixes = Object.keys(units);
  const parse = (text: string): number => {
    const [, digits, unit = ''] = /^(-?(?:\d+(?:\.\d+)?|\.\d+))([a-z]*)$/.exec(text.toLowerCase()) ?? [];
    const scale = suffixes.includes(unit) ? (units[unit] as number) : Number.NaN;
    // Rounding undoes the error of the product: 1.1 * 1000 is not 1100.
    return unit ? Number((Number(digits) * scale).toPrecision(15)) : Number(digits);
  };
  return {
    operator,
    suggest,
    read(value, given) {
      const ends = compares(given) ? [value] : value.split('..');
      const [low = 0, high] = ends.map(parse);
      if (ends.length > 2 || Number.isNaN(low) || Number.isNaN(high)) {
        const completes = (ending: string): boolean => !Number.isNaN(parse(ends.at(-1) + ending));
        return {
          message: `Expected a number${suffixes.length > 0 ? `, with or without one of the units ${suffixes.join(', ')}` : ''}.`,
          unfinished: ['0', ...suffixes.flatMap((unit) => [unit.slice(1), unit.slice(2)])].some(completes),
        };
      }
      const fits = high === undefined ? COMPARISONS[given](low) : (number: number) => number >= low && number <= high;
      return (source) => {
        const numberAt = numberOf(source);
        return (frame) => {
          const number = numberAt(frame);
          return number !== undefined && fits(number);
        };
      };
    },
  };
}
