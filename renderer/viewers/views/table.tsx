import { type ReactNode, useRef, useState } from 'react';
import type { TableRow } from '#core/contract/content.ts';
import { formatCount } from '#core/text/display.ts';
import { Empty } from '#renderer/ui/notice.tsx';
import { VirtualList } from '#renderer/ui/virtual-list.tsx';
import { Marked } from '../marked.tsx';
import { useRows } from '../use-rows.ts';
import type { ViewProps } from '../viewer.ts';

const WIDEST_COLUMN = 40;

/** The first record heads the columns, and stays in sight. */
export function Table(props: ViewProps): ReactNode {
  const { count, ready, loaded, rowAt, onRange, hit } = useRows<TableRow>(props, { kind: 'table' });
  const header = useRef<HTMLDivElement>(null);
  const [heading, setHeading] = useState<TableRow>();
  // Columns only grow, so that they do not jump about while scrolling.
  const widths = useRef<number[]>([]).current;
  if (!heading && rowAt(0)) setHeading(rowAt(0));
  if (!ready || !heading) return <Empty>{ready && 'Empty: 0 bytes.'}</Empty>;

  for (const row of loaded) {
    for (const [column, cell] of row.cells.entries()) {
      widths[column] = Math.min(WIDEST_COLUMN, Math.max(widths[column] ?? 1, cell.length));
    }
  }
  const cells = (label: string, row: TableRow | undefined): ReactNode => (
    <>
      <span className="line-label" style={{ width: `${formatCount(count).length}ch` }}>
        {label}
      </span>
      {row?.cells.map((cell, column) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a cell is known by its column
        <span key={column} className="table-cell clip" style={{ width: `${widths[column]}ch` }} title={cell}>
          <Marked text={cell} query={props.search?.query} />
        </span>
      ))}
    </>
  );
  return (
    <div
      className="fill table mono"
      onScrollCapture={({ target }) =>
        target !== header.current && header.current?.scrollTo((target as HTMLElement).scrollLeft, 0)
      }
    >
      <div ref={header} className="virtual-row table-heading">
        {cells('', heading)}
      </div>
      <VirtualList
        label="Table"
        wide
        count={count - 1}
        selected={hit === undefined ? undefined : hit - 1}
        onRange={onRange}
        renderRow={(position) => cells(formatCount(position + 1), rowAt(position + 1))}
      />
    </div>
  );
}
