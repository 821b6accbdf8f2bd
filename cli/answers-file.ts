import { parse } from 'yaml';
import { messageOf, oneLine } from '#core/base/display.ts';
import { stringAt } from '#core/base/json/value.ts';
import { readUserFile } from '#core/base/user-file.ts';
import type { Answerer } from '#core/client/inputs/answerer.ts';
import { answererFrom, parseAnswers } from '#core/client/inputs/from-data.ts';
import { complain } from './output.ts';

/** An integer stays a bigint only where a number would lose digits. */
const smallAsNumbers = (_key: unknown, value: unknown): unknown =>
  typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value;

export async function answererFromFile(path: string): Promise<Answerer> {
  const text = await readUserFile(path);
  try {
    return answererFrom(parseAnswers(parse(text, smallAsNumbers, { intAsBigInt: true })), ({ kind, params }) => {
      const what = kind === 'sampling' ? 'a sampling request' : `"${oneLine(stringAt(params, 'message') ?? '')}"`;
      complain(`${path} has no answer left for ${what}, so it was turned away.`);
    });
  } catch (error) {
    throw new Error(`${path}: ${messageOf(error)}`);
  }
}
