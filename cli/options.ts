import { InvalidArgumentError } from 'commander';
import { unknownRules } from '#core/analysis/rules/findings.ts';
import { messageOf, oneLine } from '#core/base/display.ts';
import { parseExactObject } from '#core/base/json/exact.ts';
import type { JsonObject } from '#core/base/json/value.ts';

// Parsers for option values. Commander names the option in front of what they throw.

export function jsonObject(text: string): JsonObject {
  try {
    return parseExactObject(text);
  } catch (error) {
    throw new InvalidArgumentError(`It must be a JSON object: ${messageOf(error)}.`);
  }
}

export type Pair = [name: string, value: string];

/** For a repeatable NAME=VALUE or "Name: value" option. */
export const pairs =
  (separator: '=' | ':') =>
  (text: string, earlier: Pair[] = []): Pair[] => {
    const at = text.indexOf(separator);
    if (at < 1)
      throw new InvalidArgumentError(separator === '=' ? 'It must be NAME=VALUE.' : 'It must be "Name: value".');
    const value = text.slice(at + 1);
    return [...earlier, [text.slice(0, at).trim(), separator === ':' ? value.trim() : value]];
  };

export function ruleIds(text: string, earlier: string[] = []): string[] {
  const ids = text.split(',').map((id) => id.trim().toLowerCase());
  const [unknown] = unknownRules(ids);
  if (unknown !== undefined)
    throw new InvalidArgumentError(
      `There is no rule "${oneLine(unknown)}". Give an id from the report, or an area such as "sse/*".`,
    );
  return [...earlier, ...ids];
}
