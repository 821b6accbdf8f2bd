import { GitCompareArrows } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import type { TraceRow } from '#core/analysis/rows/describe-row.ts';
import { useCommands } from '#renderer/services/commands.ts';
import { useFrameActions } from '#renderer/services/frame-actions.ts';
import { toast } from '#renderer/ui/toast.tsx';
import { CompareDialog } from './compare-dialog.tsx';
import { FramesDialog, type Marked } from './frames-dialog.tsx';
import { ReloadBanner } from './reload-banner.tsx';

/** It outlasts its tab's time in front, so that frames of two tabs can be compared. */
let marked: Marked | undefined;

export function CompareFeature({ tab }: { tab: number }): ReactElement {
  const [comparing, setComparing] = useState(false);
  const [pair, setPair] = useState<[Marked, Marked]>();
  const markOf = (row: TraceRow | undefined): Marked => ({ tab, row: row as TraceRow });
  useCommands([
    {
      id: 'compare.open',
      title: 'Compare with another connection or trace',
      keys: 'Mod+D',
      button: { icon: GitCompareArrows, label: 'Compare' },
      run: () => setComparing(true),
    },
  ]);
  useFrameActions([
    {
      id: 'compare-two',
      label: 'Compare the two',
      appliesTo: (rows) => rows.length === 2,
      run: ([first, second]) => setPair([markOf(first), markOf(second)]),
    },
    {
      id: 'compare-mark',
      label: 'Mark for comparison',
      appliesTo: (rows) => rows.length === 1,
      run([row]) {
        marked = markOf(row);
        toast(`Frame ${marked.row.frame} is marked. Choose "Compare with the marked frame" on another, in any tab.`);
      },
    },
    {
      id: 'compare-marked',
      label: 'Compare with the marked frame',
      appliesTo: ([row, other]) => !other && !!marked && !(marked.tab === tab && marked.row.frame === row?.frame),
      run: ([row]) => marked && setPair([marked, markOf(row)]),
    },
  ]);
  return (
    <>
      <ReloadBanner tab={tab} onCompare={() => setComparing(true)} />
      {comparing && <CompareDialog tab={tab} onClose={() => setComparing(false)} />}
      {pair && <FramesDialog pair={pair} onClose={() => setPair(undefined)} />}
    </>
  );
}
