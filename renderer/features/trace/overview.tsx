import type { KeyboardEvent, PointerEvent, ReactElement } from 'react';
import type { Activity, TimeSpan } from '#electron/contract/trace.ts';
import { useQuery } from '#renderer/services/engine.ts';
import { formatSpan, percentIn, Ticks } from './time-axis.tsx';
import { viewOf, viewState } from './view-state.ts';

const BUCKETS = 200;
/** A key moves an edge by this share of the whole. */
const KEY_STEP = 1 / 20;
/** A shorter drag, in pixels, is a click. */
const SHORTEST_DRAG = 3;

/** One bar for each bucket with rows. The square root keeps a lone row visible beside a flood. */
function barsPath({ rows }: Activity): string {
  const most = Math.max(...rows);
  return rows
    .map((count, at) => (count ? `M${at},1V${1 - Math.max(0.12, 0.8 * Math.sqrt(count / most))}h0.8V1z` : ''))
    .join('');
}

const failuresPath = ({ failed }: Activity): string =>
  failed.map((is, at) => (is ? `M${at},0h1v0.12h-1z` : '')).join('');

/** The arrow keys move the span, and with Shift its end. Up and down narrow and widen it. */
function afterKey({ key, shiftKey }: KeyboardEvent, whole: TimeSpan, span: TimeSpan): TimeSpan | undefined {
  const width = span.to - span.from;
  const step = Math.min(width / 2, (whole.to - whole.from) * KEY_STEP) * (key === 'ArrowLeft' ? -1 : 1);
  if (key === 'ArrowUp') return { from: span.from + width / 4, to: span.to - width / 4 };
  if (key === 'ArrowDown')
    return { from: Math.max(whole.from, span.from - width / 2), to: Math.min(whole.to, span.to + width / 2) };
  if (key !== 'ArrowLeft' && key !== 'ArrowRight') return undefined;
  if (shiftKey) return { from: span.from, to: Math.min(whole.to, span.to + step) };
  const shift = Math.max(whole.from - span.from, Math.min(whole.to - span.to, step));
  return { from: span.from + shift, to: span.to + shift };
}

/** Activity over the whole trace. Dragging selects a time span; `onScreen` is the span of the visible rows. */
export function Overview({ tab, onScreen }: { tab: number; onScreen: TimeSpan | undefined }): ReactElement {
  const state = viewState.use(tab);
  const asked = { ...viewOf(tab, state), span: undefined, pinned: undefined, buckets: BUCKETS };
  const activity = useQuery('traceActivity', asked, 'frames').data;
  const whole = activity ?? { from: 0, to: 1 };
  const { span } = state;
  const setSpan = (next: TimeSpan | undefined): void => viewState.set(tab, { span: next, pinned: undefined });
  const startDrag = ({ currentTarget, clientX: start, button }: PointerEvent): void => {
    if (button !== 0) return;
    const { left, width } = currentTarget.getBoundingClientRect();
    const timeAt = (x: number): number =>
      whole.from + Math.max(0, Math.min(1, (x - left) / width)) * (whole.to - whole.from);
    const dragTo = (x: number): void =>
      setSpan(
        Math.abs(x - start) < SHORTEST_DRAG
          ? undefined
          : { from: timeAt(Math.min(x, start)), to: timeAt(Math.max(x, start)) },
      );
    const dragging = new AbortController();
    window.addEventListener('pointermove', ({ clientX, buttons }) => buttons && dragTo(clientX), dragging);
    window.addEventListener('pointerup', ({ clientX }) => dragTo(clientX), dragging);
    for (const end of ['pointerup', 'pointercancel']) window.addEventListener(end, () => dragging.abort(), dragging);
  };
  const across = ({ from, to }: TimeSpan) => ({
    left: `${percentIn(whole, from)}%`,
    right: `${100 - percentIn(whole, to)}%`,
  });
  return (
    <div
      className="trace-overview"
      role="slider"
      tabIndex={0}
      aria-label="Time range"
      aria-valuemin={whole.from}
      aria-valuemax={whole.to}
      aria-valuenow={(span ?? whole).from}
      aria-valuetext={span ? formatSpan(span) : 'the whole trace'}
      title="Drag to select a time range. Up and Down narrow and widen it, Left and Right move it, Escape drops it."
      onPointerDown={startDrag}
      onKeyDown={(event) => {
        const next = afterKey(event, whole, span ?? whole);
        if (!next && !(span && event.key === 'Escape')) return;
        event.preventDefault();
        setSpan(next);
      }}
    >
      <Ticks span={whole} />
      {activity && (
        <svg viewBox={`0 0 ${BUCKETS} 1`} preserveAspectRatio="none" aria-hidden="true">
          <path d={barsPath(activity)} />
          <path d={failuresPath(activity)} className="failed" />
        </svg>
      )}
      {onScreen && <div className="trace-on-screen" style={across(onScreen)} />}
      {span && <div className="trace-span" style={across(span)} />}
    </div>
  );
}
