import { Camera, Play } from 'lucide-react';
import type { ReactElement } from 'react';
import { formatCount, oneLine } from '#core/base/display.ts';
import { engine, useQuery } from '#renderer/services/engine.ts';
import { openContents, selectFrame } from '#renderer/services/selection.ts';
import { showTabIfKnown } from '#renderer/services/tabs.ts';
import { Button } from '#renderer/ui/button.tsx';
import { attempt } from '#renderer/ui/toast.ts';
import { showScenarioDialog } from './actions.ts';
import { StateMark } from './state-mark.tsx';

const MAX_STEPS = 300;

async function showTestFrame(test: number, frame: number): Promise<void> {
  const tab = await engine.openTestTrace({ test });
  showScenarioDialog(undefined);
  showTabIfKnown(tab);
  selectFrame(tab, frame);
  openContents(tab, frame);
}

const toneOf = (line: string): string =>
  line.startsWith('  - ') ? 'expected' : line.startsWith('  + ') ? 'received' : '';

interface TestDetailProps {
  test: number;
  /** Absent while nothing can be run. */
  onRun?(only: string, update: boolean): void;
}

export function TestDetail({ test, onRun }: TestDetailProps): ReactElement | null {
  const { data } = useQuery('scenarioTest', { test }, 'scenarios');
  if (!data) return null;
  const { name, state, steps, report, frame } = data;
  // A long test shows the steps up to the one that failed.
  const first = Math.max(0, steps.findIndex((step) => step.state === 'failed') + 1 - MAX_STEPS);
  const shown = steps.slice(first, first + MAX_STEPS);
  return (
    <section className="scenario-test fill" aria-label="Test">
      <header>
        <h3 className="grow clip">{oneLine(name)}</h3>
        {state === 'failed' && report?.includes('--update') && (
          <Button icon={Camera} disabled={!onRun} onClick={() => onRun?.(name, true)}>
            Store the snapshot
          </Button>
        )}
        {frame !== undefined && <Button onClick={() => showTestFrame(test, frame)}>Show the failing frame</Button>}
        <Button icon={Play} label="Run only this test" disabled={!onRun} onClick={() => onRun?.(name, false)} />
      </header>
      <div className="scenario-steps">
        {shown.map((step, position) => (
          <button
            // biome-ignore lint/suspicious/noArrayIndexKey: steps are told apart by position alone
            key={position}
            type="button"
            disabled={step.frame === undefined}
            onClick={() => attempt(() => showTestFrame(test, step.frame ?? 0))}
          >
            <StateMark state={step.state} />
            <code className="grow clip">{step.title}</code>
            <span className="dim">line {step.line}</span>
            <span className="scenario-frame">{step.frame !== undefined && `Frame ${step.frame}`}</span>
          </button>
        ))}
        {shown.length < steps.length && (
          <p className="dim">And {formatCount(steps.length - shown.length)} more steps.</p>
        )}
        {report && (
          <pre className="scenario-report wrap">
            {report.split('\n').map((line, position) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: lines repeat, and never move
              <span key={position} className={toneOf(line)}>{`${line}\n`}</span>
            ))}
          </pre>
        )}
      </div>
    </section>
  );
}
