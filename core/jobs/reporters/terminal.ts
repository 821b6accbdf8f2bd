import { formatCount, formatDuration, oneLine, visible } from '#core/base/display.ts';
import { type Case, type Outcome, type Report, type Suite, tallyOf } from './report.ts';

export type Paint = (style: 'red' | 'yellow' | 'green' | 'dim' | 'bold', text: string) => string;

const LONGEST_LINE = 2000;
const MARKS: Record<Outcome, Parameters<Paint>> = {
  passed: ['green', 'pass'],
  failed: ['red', 'FAIL'],
  unchecked: ['dim', 'skip'],
};
const INDENT = ' '.repeat(8);

export const markOf = ({ outcome, warned }: Case): Parameters<Paint> => (warned ? ['yellow', 'warn'] : MARKS[outcome]);

/** Text from a server, with each line indented so that none can pass for one of the report's own. */
export const indented = (text: string, indent = INDENT): string =>
  visible(text)
    .split(/\r?\n/)
    .map((line) => `${`${indent}${line}`.trimEnd()}\n`)
    .join('');

/** A case by itself, for a command that prints each as it ends. */
export function terminalCase(shown: Case, paint: Paint): string {
  const { name, outcome, durationMs, message, details = [] } = shown;
  const failed = outcome === 'failed';
  const aside = [failed ? undefined : message, durationMs === undefined ? undefined : formatDuration(durationMs)]
    .filter(Boolean)
    .join(', ');
  const head = `  ${paint(...markOf(shown))}  ${oneLine(name)}`;
  const below = [...(failed && message ? [message] : []), ...details].map((text) => indented(text));
  return `${head}${aside && `  ${paint('dim', `(${oneLine(aside, LONGEST_LINE)})`)}`}\n${below.join('')}`;
}

export const terminalSuite = ({ name, cases }: Suite, paint: Paint): string =>
  `${paint('bold', oneLine(name))}\n${cases.map((each) => terminalCase(each, paint)).join('')}`;

export function terminalSummary({ suites, durationMs }: Report, paint: Paint): string {
  const { passed, failed, unchecked } = tallyOf(suites);
  const parts = [
    failed > 0 && paint('red', `${formatCount(failed)} failed`),
    paint(failed > 0 ? 'dim' : 'green', `${formatCount(passed)} passed`),
    unchecked > 0 && `${formatCount(unchecked)} not checked`,
  ];
  return `${parts.filter(Boolean).join(', ')} in ${formatDuration(durationMs)}\n`;
}
