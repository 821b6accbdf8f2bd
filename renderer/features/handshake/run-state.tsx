import { CircleCheck, CircleDashed, CircleStop, CircleX, FileText, type LucideIcon, RefreshCw } from 'lucide-react';
import type { ReactElement } from 'react';
import type { RunState } from '#core/protocol/run.ts';

export const RUN_STATES: Record<RunState, { word: string; icon: LucideIcon; className: string }> = {
  connecting: { word: 'Connecting', icon: CircleDashed, className: 'dim' },
  ready: { word: 'Ready', icon: CircleCheck, className: 'tone-ok' },
  stopping: { word: 'Stopping', icon: CircleDashed, className: 'dim' },
  closed: { word: 'Stopped', icon: CircleStop, className: 'dim' },
  failed: { word: 'Failed', icon: CircleX, className: 'tone-error' },
  reconnecting: { word: 'Reconnecting', icon: RefreshCw, className: 'tone-warning' },
};

const RECORDED = { word: 'Trace', icon: FileText, className: 'dim' };

export function RunStateIcon({ state, live }: { state: RunState; live: boolean }): ReactElement {
  const { word, icon: Icon, className } = live ? RUN_STATES[state] : RECORDED;
  return <Icon className={className} role="img" aria-label={word} />;
}
