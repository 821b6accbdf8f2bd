import { useState } from 'react';
import type { Feed } from '#electron/contract/feeds.ts';
import type { RowRange } from '#electron/contract/page.ts';
import type { Topic } from '#electron/contract/topics.ts';
import { useVersion } from '#renderer/services/engine.ts';
import { selectFrame } from '#renderer/services/selection.ts';
import { usePagedRows } from '#renderer/services/use-paged-rows.ts';
import type { VirtualListProps } from '#renderer/ui/virtual-list.tsx';

interface FeedView<Row> {
  chosen: Row | undefined;
  list: Omit<VirtualListProps<Row>, 'label' | 'renderRow'>;
}

/** A list that keeps to its newest row until the user scrolls, and whose rows select their frames. */
export function useFeed<Row extends { frame: number }>(
  tab: number,
  topic: Topic,
  load: (input: { tab: number; range: RowRange }) => Promise<Feed<Row>>,
): FeedView<Row> {
  const [follow, onFollow] = useState(true);
  const [choice, setChoice] = useState<{ position: number; cleared: number }>();
  const rows = usePagedRows((range) => load({ tab, range }), topic, useVersion(tab, topic), follow);
  const cleared = rows.data?.cleared ?? 0;
  const selected = choice?.cleared === cleared ? choice.position : undefined;
  const onSelect = async (position: number): Promise<void> => {
    setChoice({ position, cleared });
    const row = rows.rowAt(position) ?? (await load({ tab, range: { from: position, count: 1 } })).rows[0];
    if (row) selectFrame(tab, row.frame);
  };
  return {
    chosen: selected === undefined ? undefined : rows.rowAt(selected),
    list: { rows, follow, onFollow, selected, onSelect, className: 'feed', placeholder: '…' },
  };
}
