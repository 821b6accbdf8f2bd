import { Check, Ellipsis, type LucideIcon, Minus, X } from 'lucide-react';
import { type ReactElement, useEffect, useState } from 'react';
import { formatDuration } from '#core/base/display.ts';
import type { StepState } from '#core/protocol/events.ts';
import { methodOf } from '#core/protocol/methods.ts';
import type { HandshakeStep } from '#core/protocol/run.ts';
import type { Handshake } from '#electron/contract/tabs.ts';
import { selectFrame } from '#renderer/services/selection.ts';
import { RUN_STATES } from './run-state.tsx';

const TICK_MS = 100;
const MAX_STEPS = 5;

export const STEP_STATES: Record<StepState, { word: string; icon: LucideIcon; className: string }> = {
  waiting: { word: 'waiting', icon: Ellipsis, className: 'dim' },
  ok: { word: 'done', icon: Check, className: 'tone-ok' },
  neutral: { word: 'not used', icon: Minus, className: 'dim' },
  failed: { word: 'failed', icon: X, className: 'tone-error' },
};

function Elapsed({ since }: { since: number }): string {
  const [waited, setWaited] = useState(0);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new `since` includes the wait so far
  useEffect(() => {
    const start = performance.now();
    setWaited(0);
    const timer = setInterval(() => setWaited(performance.now() - start), TICK_MS);
    return () => clearInterval(timer);
  }, [since]);
  return formatDuration(since + waited);
}

function revisionAt({ name, state }: HandshakeStep, { asked, agreed, steps }: Handshake): string | undefined {
  // Once `initialize` has been sent as well, `asked` is its revision and not the probe's.
  if (name === 'server/discover' && state !== 'ok' && steps.some((step) => step.name === 'initialize'))
    return undefined;
  if (!methodOf(name).handshake || state === 'neutral') return undefined;
  return agreed === undefined || agreed === asked ? asked : `${asked} → ${agreed}`;
}

/** A long handshake, as with sign-in, is cut to the step that agreed the revision and the last few. */
function stepsToShow(steps: HandshakeStep[]): HandshakeStep[] {
  const serverReply = steps.findLast(({ name, state }) => state === 'ok' && methodOf(name).handshake);
  const last = steps.slice(steps.length > MAX_STEPS ? 2 - MAX_STEPS : 0);
  return serverReply && !last.includes(serverReply) ? [serverReply, ...last.slice(1)] : last;
}

export function Steps({ tab, handshake, live }: { tab: number; handshake: Handshake; live: boolean }): ReactElement {
  const { steps, state, now, manual, tap } = handshake;
  const { word, className } = RUN_STATES[state];
  const shown = stepsToShow(steps);
  const awaitsUser = manual && state === 'connecting' && steps.every((step) => step.state !== 'waiting');
  const recorded = !live && !tap && (state === 'ready' || state === 'connecting');
  return (
    <ol className="steps" aria-label="Steps">
      {steps.length > shown.length && <li className="dim steps-more">{steps.length - shown.length} more in Details</li>}
      {shown.map((step) => {
        const { icon: Icon, ...look } = STEP_STATES[step.state];
        return (
          <li key={step.frame}>
            <button
              type="button"
              className={step.state === 'neutral' ? 'dim' : ''}
              title={step.detail}
              onClick={() => selectFrame(tab, step.frame)}
            >
              <Icon className={look.className} role="img" aria-label={look.word} />
              <span>{step.name.replace('notifications/', '')}</span>
              <span className="mono">{revisionAt(step, handshake)}</span>
              <span className={`dim step-time ${step.state}`}>
                {step.state === 'waiting' && live ? (
                  <Elapsed since={now - step.start} />
                ) : step.ms ? (
                  formatDuration(step.ms)
                ) : null}
              </span>
            </button>
          </li>
        );
      })}
      <li className={recorded ? 'dim' : className} aria-live="polite">
        <strong>{recorded ? 'Recorded' : awaitsUser ? 'Manual: send each step from the console' : word}</strong>
      </li>
    </ol>
  );
}
