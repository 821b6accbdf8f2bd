import { createParser } from 'eventsource-parser';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toText } from '#core/base/utf8.ts';
import { FLAG } from '#core/protocol/frame.ts';
import { LineSplitter } from '#core/protocol/framing/line-splitter.ts';
import type { Emit, Splitter } from '#core/protocol/framing/pieces.ts';
import { SseSplitter } from '#core/protocol/framing/sse-splitter.ts';
import { parseSseEvent } from '#core/protocol/sse-event.ts';
import { runs } from '../runs.ts';

function split(create: (emit: Emit) => Splitter, input: Buffer, cuts: number[]) {
  const frames: { bytes: Buffer; flags: number }[] = [];
  const splitter = create((bytes, flags) => frames.push({ bytes: Buffer.from(bytes), flags }));
  const ends = [...cuts.map((cut) => cut % (input.length + 1)).sort((a, b) => a - b), input.length];
  for (const [position, end] of ends.entries()) splitter.push(input.subarray(ends[position - 1] ?? 0, end));
  splitter.end();
  return frames;
}

const text = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 40 }).map((parts) => Buffer.from(parts.join('')));
const cuts = fc.array(fc.nat(), { maxLength: 20 });

test('lines are the same under any chunking, and add up to the input', () => {
  fc.assert(
    fc.property(text('\n', '\r\n', '{}', 'é🙂', ' ', '\0'), cuts, (input, at) => {
      const frames = split((emit) => new LineSplitter(emit), input, at);
      expect(frames).toEqual(split((emit) => new LineSplitter(emit), input, []));
      expect(
        Buffer.concat(frames.flatMap(({ bytes, flags }) => (flags ? [bytes] : [bytes, Buffer.from('\n')]))),
      ).toEqual(input);
    }),
    runs(300),
  );
});

test('a line past the limit is marked, and the next is read as usual', () => {
  fc.assert(
    fc.property(cuts, (at) => {
      const frames = split((emit) => new LineSplitter(emit, 8), Buffer.from(`12345678\n${'x'.repeat(30)}\nnext\n`), at);
      expect(frames.map(({ bytes, flags }) => (flags === FLAG.truncated ? 'truncated' : `${bytes}`))).toEqual([
        '12345678',
        'truncated',
        'next',
      ]);
    }),
    runs(100),
  );
});

test('events add up to the stream, and hold what a standard parser finds, under any chunking', () => {
  const pieces = [
    '\n',
    '\n',
    '\r',
    '\r\n',
    '\n\n',
    'data:',
    'data: ',
    'data',
    'datax:',
    'event: e',
    'id: 7',
    ':',
    ' ',
    'é🙂',
    '{}',
  ];
  fc.assert(
    fc.property(text(...pieces), cuts, (input, at) => {
      const frames = split((emit) => new SseSplitter(emit), input, at);
      expect(Buffer.concat(frames.map(({ bytes }) => bytes))).toEqual(input);
      const expected: unknown[] = [];
      // The reference holds a final CR back until it sees what follows.
      createParser({ onEvent: ({ data, event }) => expected.push({ data, event }) }).feed(
        `${input}`.replace(/\r$/, '\r\n'),
      );
      const found = frames.filter(({ flags }) => !flags).map(({ bytes }) => parseSseEvent(bytes));
      expect(
        found.flatMap(({ data, event }) => (data ? [{ data: toText(data), event: event || undefined }] : [])),
      ).toEqual(expected);
    }),
    runs(1000),
  );
});

test('an endless event is cut off at the limit', () => {
  const frames = split(
    (emit) => new SseSplitter(emit, 20),
    Buffer.from(`data: 1\n\n${'data: x\n'.repeat(10)}`),
    [9, 20, 40, 60],
  );
  expect(frames.map(({ flags }) => flags)).toEqual([0, FLAG.truncated]);
});
