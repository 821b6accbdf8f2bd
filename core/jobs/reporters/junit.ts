import { visible } from '#core/base/display.ts';
import { type Case, type Report, type Suite, tallyOf } from './report.ts';

/** Besides the controls, XML 1.0 has no way to write these, not even as references. */
const UNWRITABLE = /[\p{Cs}\ufffe\uffff]/gu;

const reference = (character: string): string => `&#${character.charCodeAt(0)};`;

const content = (text: string): string =>
  visible(text)
    .replace(UNWRITABLE, (unit) => `\\u${unit.charCodeAt(0).toString(16)}`)
    .replace(/[<>&"]/g, reference);

const attributes = (values: Record<string, string | number | undefined>): string =>
  Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => ` ${name}="${content(String(value)).replace(/[\t\n\r]/g, reference)}"`)
    .join('');

const seconds = (ms: number): string => (ms / 1000).toFixed(3);

function totals(suites: Suite[]): Record<string, number> {
  const { passed, failed, unchecked } = tallyOf(suites);
  return { tests: passed + failed + unchecked, failures: failed, errors: 0, skipped: unchecked };
}

function caseElement({ name, outcome, durationMs = 0, message, details = [], file, line }: Case, suite: Suite): string {
  const start = `    <testcase${attributes({ name, classname: suite.name, file, line, time: seconds(durationMs) })}`;
  const text = content([...(message ? [message] : []), ...details].join('\n'));
  if (outcome === 'passed' && !text) return `${start}/>`;
  const child = {
    passed: `<system-out>${text}</system-out>`,
    failed: `<failure${attributes({ message })}>${text}</failure>`,
    unchecked: `<skipped${attributes({ message })}/>`,
  }[outcome];
  return `${start}>\n      ${child}\n    </testcase>`;
}

function suiteElement(suite: Suite): string {
  const time = seconds(suite.cases.reduce((sum, { durationMs = 0 }) => sum + durationMs, 0));
  return [
    `  <testsuite${attributes({ name: suite.name, ...totals([suite]), time })}>`,
    ...suite.cases.map((each) => caseElement(each, suite)),
    '  </testsuite>',
  ].join('\n');
}

export const junitReport = ({ name, durationMs, suites }: Report): string =>
  [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name, ...totals(suites), time: seconds(durationMs) })}>`,
    ...suites.map(suiteElement),
    '</testsuites>\n',
  ].join('\n');
