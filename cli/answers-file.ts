import { parse } from 'yaml';
import { messageOf, oneLine } from '#core/base/display.ts';
import { stringAt } from '#core/base/json/value.ts';
import { readUserFile } from '#core/base/user-file.ts';
import type { Answerer } from '#core/client/inputs/answerer.ts';
import { type Answers, answererFrom, parseAnswers } from '#core/client/inputs/from-data.ts';
import { UsageError } from './exit.ts';
import { complain } from './output.ts';

/** An integer stays a bigint only where a number would lose digits. */
const smallAsNumbers = (_key: unknown, value: unknown): unknown =>
  typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value;

async function readAnswers(path: string): Promise<Answers> {
  const text = await readUserFile(path);
  try {
    return parseAnswers(parse(text, smallAsNumbers, { intAsBigInt: true }));
  } catch (error) {
    throw new UsageError(`${path}: ${messageOf(error)}`);
  }
}

export async function answererFromFile(path: string): Promise<Answerer> {
  return answererFrom(await readAnswers(path), ({ kind, params }) => {
    const what = kind === 'sampling' ? 'a sampling request' : `"${oneLine(stringAt(params, 'message') ?? '')}"`;
    complain(`${path} has no answer left for ${what}, so it was turned away.`);
  });
}
