import { GitCompareArrows } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import type { TraceRow } from '#core/analysis/rows/describe-row.ts';
import { useCommands } from '#renderer/services/commands.ts';
import { onOneRow, useFrameActions } from '#renderer/services/frame-actions.ts';
import { toast } from '#renderer/ui/toast.ts';
import { CompareDialog } from './compare-dialog.tsx';
import { FramesDialog, type MarkedFrame } from './frames-dialog.tsx';
import { ReloadBanner } from './reload-banner.tsx';

/** Kept across tab switches, so that frames of two tabs can be compared. */
let marked: MarkedFrame | undefined;

function mark(row: TraceRow, tab: number): void {
  marked = { tab, row };
  toast(`Frame ${row.frame} is marked. Choose "Compare with the marked frame" on another, in any tab.`);
}

export function CompareFeature({ tab }: { tab: number }): ReactElement {
  const [comparing, setComparing] = useState(false);
  const [pair, setPair] = useState<[MarkedFrame, MarkedFrame]>();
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
      run: (rows) => setPair(rows.map((row) => ({ tab, row })) as [MarkedFrame, MarkedFrame]),
    },
    onOneRow({ id: 'compare-mark', label: 'Mark for comparison' }, () => true, mark),
    onOneRow(
      { id: 'compare-marked', label: 'Compare with the marked frame' },
      ({ frame }) => marked !== undefined && !(marked.tab === tab && marked.row.frame === frame),
      (row) => marked && setPair([marked, { tab, row }]),
    ),
  ]);
  return (
    <>
      <ReloadBanner tab={tab} onCompare={() => setComparing(true)} />
      {comparing && <CompareDialog tab={tab} onClose={() => setComparing(false)} />}
      {pair && <FramesDialog pair={pair} onClose={() => setPair(undefined)} />}
    </>
  );
}
