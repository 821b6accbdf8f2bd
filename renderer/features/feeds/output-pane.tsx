import type { ReactElement, ReactNode } from 'react';
import type { OutputRow } from '#electron/contract/feeds.ts';
import { engine } from '#renderer/services/engine.ts';
import { useTabSummary } from '#renderer/services/tabs.ts';
import { Empty } from '#renderer/ui/notice.tsx';
import { Pane } from '#renderer/ui/pane.tsx';
import { VirtualList } from '#renderer/ui/virtual-list.tsx';
import { useFeed } from './use-feed.ts';

export function OutputPane({ tab }: { tab: number }): ReactElement {
  const { rows, list } = useFeed<OutputRow>(tab, 'output', engine.outputRows);
  const isProcess = useTabSummary(tab)?.transport === 'stdio';
  const renderRow = (position: number): ReactNode => {
    const row = rows.rowAt(position);
    return (
      <>
        {row?.stdout && (
          <span className="badge error" title="This line came on stdout, where only messages belong. Log to stderr.">
            stdout
          </span>
        )}
        <span className="mono">{row ? row.text || ' ' : '…'}</span>
      </>
    );
  };
  return (
    <Pane title="Server output" count={rows.total}>
      {rows.total > 0 ? (
        <VirtualList label="Lines of output" {...list} wide rowHeight={18} renderRow={renderRow} />
      ) : (
        <Empty>
          {isProcess
            ? 'What the server writes to stderr appears here.'
            : 'An HTTP server logs where it runs; look at its own terminal.'}
        </Empty>
      )}
    </Pane>
  );
}
