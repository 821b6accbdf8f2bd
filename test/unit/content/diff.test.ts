import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inSlices } from '#core/base/slices.ts';
import { diffLines } from '#core/content/line-diff.ts';
import { runs } from '../runs.ts';
import { exhibit, open, textOf } from './open.ts';

function compare(before, after) {
  const { page, sourceOf } = open(before, after);
  return page({ kind: 'diff', columns: 1000, before: sourceOf(0) });
}

function applied(before, after, changes) {
  const lines = [...before];
  for (const { beforeStart, beforeEnd, afterStart, afterEnd } of changes.toReversed()) {
    lines.splice(beforeStart, beforeEnd - beforeStart, ...after.slice(afterStart, afterEnd));
  }
  return lines;
}

test.each([
  ['few lines', fc.array(fc.constantFrom('a', 'b', 'c', '')), 300],
  ['more edits than Myers takes', fc.array(fc.nat(3000).map(String), { minLength: 1200, maxLength: 1300 }), 3],
])('the changes turn one text into the other: %s', async (_, texts, numRuns) => {
  const property = fc.asyncProperty(texts, texts, async (before, after) => {
    expect(applied(before, after, (await inSlices(diffLines(before, after))).changes)).toEqual(after);
  });
  await fc.assert(property, runs(numRuns));
});

test('two edits far apart in a long text of repeated lines are found exactly', async () => {
  const before = Array.from({ length: 50_000 }, (_, at) => `line ${at % 7}`);
  const after = before.with(10, 'new').toSpliced(49_000, 1);
  expect(await inSlices(diffLines(before, after))).toEqual({
    coarse: false,
    changes: [
      { beforeStart: 10, beforeEnd: 11, afterStart: 10, afterEnd: 11 },
      { beforeStart: 49_000, beforeEnd: 49_001, afterStart: 49_000, afterEnd: 49_000 },
    ],
  });
});

test('texts with no line in common are one exact change', async () => {
  const lines = (word) => Array.from({ length: 30_000 }, (_, at) => `${word} ${at}`);
  expect(await inSlices(diffLines(lines('old'), lines('new')))).toEqual({
    coarse: false,
    changes: [{ beforeStart: 0, beforeEnd: 30_000, afterStart: 0, afterEnd: 30_000 }],
  });
});

test('JSON is indented first, and the part that differs is marked', async () => {
  const { rows, summary } = await compare(exhibit('counter.json', 1), exhibit('counter.json', 2));
  expect(summary).toBe('1 line added, 1 removed');
  expect(rows.filter((row) => row.change)).toEqual([
    { label: '3', change: 'removed', spans: [['  "reads": '], ['1', 'differs'], [',']] },
    { label: '3', change: 'added', spans: [['  "reads": '], ['2', 'differs'], [',']] },
  ]);
});

test('differences that would not show are named', async () => {
  expect((await compare({ text: 'a' }, { text: 'a' })).summary).toBe('No changes');
  expect((await compare({ text: '{"a":1}' }, { text: '{"a": 1}' })).summary).toContain('white space');
  expect((await compare({ text: 'a\n' }, { text: 'a\r\n' })).rows.map(textOf)).toEqual(['a', 'a\\r']);
  expect((await compare({ blob: 'AAEC' }, { blob: 'AAED' })).rows.map(textOf)[1]).toContain('00 01 03');
});

test('thousands of changes in 10 MB are matched line by line', async () => {
  expect((await compare(exhibit('large.log', 1), exhibit('large.log', 2))).summary).toBe(
    '5,500 lines added, 5,500 removed',
  );
});

test('one change in a very long line is shown with what surrounds it', async () => {
  const line = (word) => ({ text: `${'x'.repeat(1e6)}${word}${'y'.repeat(1e6)}` });
  const { rows } = await compare(line('old'), line('new'));
  expect(rows.map((row) => row.spans[1])).toEqual([
    ['old', 'differs'],
    ['new', 'differs'],
  ]);
});
