import { LosslessNumber, parse, stringify } from 'lossless-json';
import { isObject, type JsonObject } from './value.ts';

// For JSON that the user wrote or that is sent on: a number that a double would alter keeps its digits.

const exactNumber = (digits: string): number | LosslessNumber =>
  String(Number(digits)) === digits ? Number(digits) : new LosslessNumber(digits);

/** Throws a SyntaxError that gives the position. */
export const parseExact = (text: string): unknown => parse(text, undefined, exactNumber);

/** Like `parseExact`, but the last of two equal keys wins, as in JSON.parse. */
export const parseAsSent = (text: string, parseNumber = exactNumber): unknown =>
  parse(text, undefined, { parseNumber, onDuplicateKey: ({ newValue }) => newValue });

export const stringifyExact = (value: unknown, indent?: number): string =>
  stringify(value, undefined, indent) ?? 'null';

export function parseExactObject(text: string): JsonObject {
  const value = parseExact(text);
  if (!isObject(value) || value instanceof LosslessNumber) throw new SyntaxError('Expected a JSON object');
  return value;
}
