import { messageOf } from '../display.ts';
import { parseExact } from './exact.ts';

export interface JsonFault {
  offset: number;
  /** Includes the line and column. */
  message: string;
}

/** Reads JSON that a person typed, keeping its digits. */
export function readJson(
  text: string,
): { value: unknown; fault?: undefined } | { value?: undefined; fault: JsonFault } {
  try {
    return { value: parseExact(text) };
  } catch (error) {
    const [, cause = messageOf(error), position = '0'] = /^(.*) at position (\d+)$/s.exec(messageOf(error)) ?? [];
    const offset = Math.min(Number(position), text.length);
    const lines = text.slice(0, offset).split('\n');
    const column = (lines.at(-1) as string).length + 1;
    return { fault: { offset, message: `Line ${lines.length}, column ${column}: ${cause}` } };
  }
}
