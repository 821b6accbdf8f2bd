import type { ReactElement } from 'react';
import type { TimeSpan } from '#electron/contract/trace.ts';

export const percentIn = ({ from, to }: TimeSpan, time: number): number =>
  Math.max(0, Math.min(100, (100 * (time - from)) / (to - from)));

/** Formats a trace time with enough digits to show a difference of `step`. */
export function formatTime(ms: number, step: number): string {
  const [scale, unit] = ms < 1000 && step < 1000 ? [1, 'ms'] : [1000, 's'];
  return `${(ms / scale).toFixed(Math.max(0, Math.min(6, -Math.floor(Math.log10(step / scale)))))} ${unit}`;
}

export const formatSpan = ({ from, to }: TimeSpan): string =>
  [from, to].map((time) => formatTime(time, (to - from) / 10)).join(' to ');

const MAX_TICKS = 8;
/** The share of the width, in percent, that a label needs. */
const LABEL_ROOM = 10;

export function Ticks({ span }: { span: TimeSpan }): ReactElement {
  const rough = (span.to - span.from) / MAX_TICKS;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(span.from / step);
  const times = Array.from({ length: MAX_TICKS }, (_, at) => (first + at) * step).filter((time) => time < span.to);
  return (
    <div className="trace-ticks" aria-hidden>
      {times.map((time) => (
        <span key={time} style={{ left: `${percentIn(span, time)}%` }}>
          {percentIn(span, time) < 100 - LABEL_ROOM && formatTime(time, step)}
        </span>
      ))}
    </div>
  );
}
