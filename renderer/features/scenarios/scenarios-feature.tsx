import { FlaskConical } from 'lucide-react';
import type { ReactNode } from 'react';
import type { TraceRow } from '#core/analysis/rows/describe-row.ts';
import { useCommands } from '#renderer/services/commands.ts';
import { useFrameActions } from '#renderer/services/frame-actions.ts';
import { onDemand } from '#renderer/ui/on-demand.tsx';
import { chooseScenario, runDemoScenario, showScenarioDialog, useScenarios } from './actions.ts';

const RunDialog = onDemand(async () => (await import('./run-dialog.tsx')).RunDialog);
const SaveDialog = onDemand(async () => (await import('./save-dialog.tsx')).SaveDialog);

const canBeStep = ({ request, kind, direction }: TraceRow): boolean =>
  request >= 0 || (kind === 'notification' && direction === 'in');

/** `tab` is undefined on the first screen. */
export function ScenariosFeature({ tab }: { tab: number | undefined }): ReactNode {
  const dialog = useScenarios((state) => state.dialog);
  useCommands([
    {
      id: 'scenarios.show',
      title: 'Show scenarios',
      keys: 'Mod+Shift+T',
      button: { icon: FlaskConical, label: 'Scenarios' },
      run: () => showScenarioDialog({ kind: 'run' }),
    },
    { id: 'scenarios.open', title: 'Open a scenario file…', run: chooseScenario },
    { id: 'scenarios.demo', title: 'Run the demo’s tests', run: runDemoScenario },
  ]);
  useFrameActions([
    {
      id: 'scenario',
      label: 'Save as a scenario…',
      keys: 'Mod+Shift+S',
      appliesTo: (rows) => rows.some(canBeStep),
      run: (rows, ofTab) => showScenarioDialog({ kind: 'save', tab: ofTab, rows: rows.filter(canBeStep) }),
    },
  ]);
  return dialog && (dialog.kind === 'run' ? <RunDialog tab={tab} /> : <SaveDialog {...dialog} />);
}
