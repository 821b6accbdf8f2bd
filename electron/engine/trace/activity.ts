import type { Activity } from '#electron/contract/trace.ts';
import type { Tab } from '../tab.ts';
import type { VisibleRows } from './visible-rows.ts';

/** Counts the listed rows in `count` equal time buckets. */
export function activityOf({ trace, clearedBefore }: Tab, listing: VisibleRows, count: number): Activity {
  const { frames, failures } = trace.model;
  const { times } = frames;
  const timeOf = (frame: number): number => (times.length === 0 ? 0 : times.get(Math.min(frame, times.length - 1)));
  const from = timeOf(clearedBefore);
  const to = Math.max(from + 1, timeOf(times.length));
  const width = (to - from) / count;
  const before = (edge: number): number =>
    listing.countBefore(edge === count ? times.length : times.lowerBound(from + edge * width));
  const failed = new Array<boolean>(count).fill(false);
  for (const failure of failures) {
    const frame = failure.exchange?.request ?? failure.frame;
    const bucket = Math.min(count - 1, Math.floor((times.get(frame) - from) / width));
    if (bucket >= 0) failed[bucket] ||= listing.positionOf(frame) !== undefined;
  }
  return { from, to, rows: Array.from({ length: count }, (_, at) => before(at + 1) - before(at)), failed };
}
