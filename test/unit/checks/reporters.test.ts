import { DOMParser, onWarningStopParsing } from '@xmldom/xmldom';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mapStrings } from '#core/base/json/exact-values.ts';
import { jsonReport } from '#core/jobs/reporters/json.ts';
import { junitReport } from '#core/jobs/reporters/junit.ts';
import type { Report } from '#core/jobs/reporters/report.ts';
import { terminalSuite, terminalSummary } from '#core/jobs/reporters/terminal.ts';
import { runs } from '../runs.ts';

const reportWith = (text: string): Report => ({
  name: 'run',
  durationMs: 1500,
  suites: [
    {
      name: text,
      cases: [
        { name: 'good', outcome: 'passed', durationMs: 12 },
        { name: text, outcome: 'failed', message: text, details: [text], file: 'a.yaml', line: 3 },
        { name: 'left', outcome: 'unchecked', message: text },
      ],
    },
  ],
});

const parse = (xml: string) => new DOMParser({ onError: onWarningStopParsing }).parseFromString(xml, 'text/xml');
const XML_CHARACTERS = /^[\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]*$/u;
const plain = (_: string, text: string) => text;

test('JUnit has the totals, and gives markup back as text', () => {
  const text = '<a b="c">&amp; ]]>\nnext';
  const document = parse(junitReport(reportWith(text)));
  const attributes = (tag: string) =>
    Object.fromEntries(
      [...(document.getElementsByTagName(tag)[0]?.attributes ?? [])].map(({ name, value }) => [name, value]),
    );
  expect(attributes('testsuites')).toMatchObject({ tests: '3', failures: '1', skipped: '1', time: '1.500' });
  expect(attributes('failure')).toEqual({ message: text });
  expect(document.getElementsByTagName('failure')[0]?.textContent).toBe(`${text}\n${text}`);
});

test('JUnit is valid XML whatever a server sends', () => {
  const unit = fc.constantFrom(...'<>&"\'\0\b\x1b\r\n\t\x85\ufffe\uffff]a😀', '\ud800', '\udc00');
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      const xml = junitReport(reportWith(text));
      expect(xml).toMatch(XML_CHARACTERS);
      expect(parse(xml).getElementsByTagName('testcase')).toHaveLength(3);
    }),
    runs(200),
  );
});

test('on a terminal, text from a server moves no cursor and forges no line', () => {
  const report = reportWith('\x1b[2J\n  pass  forged');
  const text = terminalSuite(report.suites[0], plain) + terminalSummary(report, plain);
  expect(text).not.toContain('\x1b');
  expect(text.match(/^ {2}(pass|FAIL|skip)/gm)).toEqual(['  pass', '  FAIL', '  skip']);
  expect(text).toMatch(/1 failed, 1 passed, 1 not checked in 1\.50 s\n$/);
});

test('JSON has the totals, and redaction reaches every string', () => {
  const json = jsonReport(
    mapStrings(reportWith('a "secret"'), (text) => text.replace('"secret"', '[gone]')) as Report,
    { extra: 1 },
  );
  expect(json).not.toContain('secret');
  expect(JSON.parse(json)).toMatchObject({
    extra: 1,
    passed: 1,
    failed: 1,
    unchecked: 1,
    suites: [{ name: 'a [gone]' }],
  });
});
