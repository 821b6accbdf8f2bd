import { Check, Circle, Ellipsis, type LucideIcon, Minus, X } from 'lucide-react';
import type { ReactElement } from 'react';
import type { TestState } from '#electron/contract/scenarios.ts';

const MARKS: Record<TestState, [icon: LucideIcon, label: string, tone: string]> = {
  idle: [Circle, 'Not run yet', 'dim'],
  running: [Ellipsis, 'Running', ''],
  passed: [Check, 'Passed', 'tone-ok'],
  failed: [X, 'Failed', 'tone-error'],
  unchecked: [Minus, 'Not run', 'dim'],
};

export function StateMark({ state }: { state: TestState }): ReactElement {
  const [Icon, label, tone] = MARKS[state];
  return <Icon role="img" aria-label={label} aria-hidden={false} className={tone} />;
}
