import { type ReactElement, useState } from 'react';
import type { TraceRow } from '#core/analysis/rows/describe-row.ts';
import type { ContentSource } from '#electron/contract/content.ts';
import { DiffView } from '#renderer/features/viewers/index.ts';
import { useTabs } from '#renderer/services/tabs.ts';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Segmented } from '#renderer/ui/segmented.tsx';

export interface MarkedFrame {
  tab: number;
  row: TraceRow;
}

const PARTS = [
  { value: 'frame', label: 'Requests' },
  { value: 'reply', label: 'Replies' },
] as const;

export function FramesDialog({ pair, onClose }: { pair: [MarkedFrame, MarkedFrame]; onClose(): void }): ReactElement {
  const [before, after] = pair;
  const haveReplies = pair.every(({ row }) => row.reply >= 0);
  const [part, setPart] = useState<'frame' | 'reply'>(haveReplies ? 'reply' : 'frame');
  const tabs = useTabs((state) => state.tabs);
  const sourceOf = ({ tab, row }: MarkedFrame): ContentSource => {
    const isMessage = row.channel === 'stdio' || row.channel === 'body' || row.channel === 'sse';
    return { tab, frame: row[part], as: isMessage && row.kind !== 'data' ? 'json' : 'raw', path: [] };
  };
  const describe = ({ tab, row }: MarkedFrame): string => {
    const place = before.tab === after.tab ? '' : ` of ${tabs?.find(({ id }) => id === tab)?.name ?? 'a closed tab'}`;
    return `Frame ${row[part]}${place}: ${row.label} ${row.text}`;
  };
  return (
    <Dialog title="Compare frames" width={900} height={620} onClose={onClose}>
      <div className="toolbar">
        {haveReplies && (
          <Segmented<typeof part> label="What to compare" options={PARTS} value={part} onChange={setPart} />
        )}
        <span className="clip grow tone-error">- {describe(before)}</span>
        <span className="clip grow tone-ok">+ {describe(after)}</span>
      </div>
      <DiffView before={sourceOf(before)} after={sourceOf(after)} />
    </Dialog>
  );
}
