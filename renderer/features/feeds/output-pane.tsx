import type { ReactElement, ReactNode } from 'react';
import type { OutputRow } from '#electron/contract/feeds.ts';
import { engine } from '#renderer/services/engine.ts';
import { useTabSummary } from '#renderer/services/tabs.ts';
import { Empty } from '#renderer/ui/notice.tsx';
import { Pane } from '#renderer/ui/pane.tsx';
import { VirtualList } from '#renderer/ui/virtual-list.tsx';
import { useFeed } from './use-feed.ts';

const placeholder = <span className="mono">…</span>;

export function OutputPane({ tab }: { tab: number }): ReactElement {
  const { list } = useFeed(tab, 'output', engine.outputRows);
  const isProcess = useTabSummary(tab)?.transport === 'stdio';
  const renderRow = (row: OutputRow): ReactNode => (
    <>
      {' '}
      {row.stdout && (
        <span className="badge error" title="This line came on stdout, where only messages belong. Log to stderr.">
          stdout
        </span>
      )}
      <span className="mono">{row.text || ' '}</span>
    </>
  );
  return (
    <Pane title="Server output" count={list.rows.total}>
      {list.rows.total > 0 ? (
        <VirtualList
          label="Lines of output"
          {...list}
          wide
          rowHeight={18}
          renderRow={renderRow}
          placeholder={placeholder}
        />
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
