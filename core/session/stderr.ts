import { counted, oneLine } from '#core/base/display.ts';
import { toText } from '#core/base/utf8.ts';
import type { Trace } from '#core/trace/trace.ts';

/** The middle of longer output is left out: a stack trace names its error at one end or the other. */
const FIRST_LINES = 15;
const LAST_LINES = 35;
const LONGEST_LINE = 10_000;

export const stderrLine = (trace: Trace, frame: number): string =>
  oneLine(
    toText(trace.stored(frame, LONGEST_LINE * 4))
      .trimEnd()
      .replaceAll('\t', '    '),
    LONGEST_LINE,
  );

/** What the server wrote from the frame `first` on. A line may come just after the reply `last`, up to the next request. */
export function stderrBetween(trace: Trace, first: number, last: number): string[] {
  const { frames } = trace.model;
  const found: number[] = [];
  for (let frame = first; frame < trace.length; frame++) {
    if (frames.kind(frame) === 'stderr') found.push(frame);
    else if (frame > last && frames.kind(frame) === 'request' && frames.direction(frame) === 'out') break;
  }
  const skipped = found.splice(FIRST_LINES, Math.max(0, found.length - FIRST_LINES - LAST_LINES)).length;
  const lines = found.map((frame) => trace.redact(stderrLine(trace, frame)));
  return skipped > 0 ? lines.toSpliced(FIRST_LINES, 0, `… ${counted(skipped, 'more line')}`) : lines;
}

export const stderrBlock = (lines: string[]): string[] =>
  lines.length > 0 ? ["The server's stderr meanwhile:", ...lines.map((line) => `  ${line}`)] : [];

/** What the server wrote around a frame: from its request on, or else from the last request before it. */
export function stderrAround(trace: Trace, frame: number): string[] {
  const { model } = trace;
  const exchange =
    model.exchangeOf(frame) ??
    model.pairing.exchanges.findLast(({ request, direction }) => request < frame && direction === 'out');
  return stderrBetween(trace, exchange?.request ?? 0, frame);
}
