import { ChevronDown, ChevronRight, Copy, Route } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import type { TreeRow } from '#core/content/layouts/layout.ts';
import type { LayoutSpec } from '#electron/contract/content.ts';
import { copy } from '#renderer/services/desktop.ts';
import { engine } from '#renderer/services/engine.ts';
import { Button } from '#renderer/ui/button.tsx';
import { attempt } from '#renderer/ui/toast.ts';
import { VirtualList } from '#renderer/ui/virtual-list.tsx';
import { LINE_HEIGHT } from '../lines.tsx';
import { Marked } from '../marked.tsx';
import { useRows } from '../use-rows.ts';
import type { ViewProps } from '../viewer.ts';

/** Deeper rows are indented no further, so that they stay in sight. */
const DEEPEST_INDENT = 20;

export function Tree(props: ViewProps): ReactNode {
  const { source, columns, search, onOpenUri } = props;
  const [open, setOpen] = useState<Record<string, boolean>>({});
  const [selected, setSelected] = useState<number>();
  const layout: LayoutSpec = { kind: 'tree', columns, open };
  const { total, rowAt, onRange } = useRows<TreeRow>(props, layout, (found) => {
    if (found.open) setOpen(found.open);
    setSelected(found.row);
  });

  const toggle = (row: TreeRow): void => setOpen((now) => ({ ...now, [row.id]: !(now[row.id] ?? row.open) }));
  const follow = (uri: string): Promise<void> => attempt(() => onOpenUri?.(source.tab, uri));
  const copyPart = (row: number, part: 'path' | 'value'): Promise<void> =>
    attempt(async () => copy(await engine.contentNode({ source, layout, row, part }), `Copied the ${part}`));

  function onKeyDown(event: KeyboardEvent): void {
    const row = selected === undefined ? undefined : rowAt(selected);
    if (selected === undefined || !row) return;
    const { key } = event;
    const isOpen = row.open === undefined ? undefined : (open[row.id] ?? row.open);
    const copies = key.toLowerCase() === 'c' && (event.ctrlKey || event.metaKey) && !getSelection()?.toString();
    if (copies) void copyPart(selected, event.shiftKey ? 'path' : 'value');
    else if (key === 'Enter' && row.uri && onOpenUri) void follow(row.uri);
    else if (isOpen !== undefined && ['Enter', ' ', isOpen ? 'ArrowLeft' : 'ArrowRight'].includes(key)) toggle(row);
    else if (key === 'ArrowRight' && isOpen) setSelected(selected + 1);
    else if (key === 'ArrowLeft' && row.parent >= 0) setSelected(row.parent);
    else return;
    event.preventDefault();
  }

  function renderRow(row: TreeRow, position: number): ReactNode {
    const { key, uri, holds } = row;
    const text = <Marked text={row.text} query={search?.query} />;
    const Twisty = row.open ? ChevronDown : ChevronRight;
    return (
      <>
        <span className="tree-twisty" style={{ marginLeft: `${Math.min(row.depth, DEEPEST_INDENT) * 2}ch` }}>
          {row.open !== undefined && <Twisty aria-hidden />}
        </span>
        <span className="clip">
          {key !== undefined && (
            <span className={typeof key === 'number' ? 'dim' : 'syntax-attr'}>
              <Marked text={key === '' ? '""' : String(key)} query={search?.query} />:{' '}
            </span>
          )}
          {holds && holds !== 'text' && <span className="badge">{holds}</span>}
          {uri && onOpenUri ? (
            <Button variant="link" tabIndex={-1} title="Read this resource (Enter)" onClick={() => follow(uri)}>
              {text}
            </Button>
          ) : (
            <span className={row.open ? 'dim' : `syntax-${row.kind}`}>{text}</span>
          )}
        </span>
        {position === selected && (
          <span className="tree-actions">
            <Button icon={Copy} label="Copy value" tabIndex={-1} onClick={() => copyPart(position, 'value')} />
            <Button icon={Route} label="Copy path" tabIndex={-1} onClick={() => copyPart(position, 'path')} />
          </span>
        )}
      </>
    );
  }

  return (
    <VirtualList
      label="JSON"
      role="tree"
      className="tree mono"
      rows={{ total: Math.max(total, (selected ?? -1) + 1), rowAt, onRange }}
      rowHeight={LINE_HEIGHT}
      selected={selected}
      onSelect={setSelected}
      onKeyDown={onKeyDown}
      renderRow={renderRow}
      rowProps={(row, position) => ({
        'aria-level': row && row.depth + 1,
        'aria-expanded': row?.open,
        onClick: ({ target }) => {
          setSelected(position);
          const isOwnClick = !(target as Element).closest('button') && !getSelection()?.toString();
          if (row?.open !== undefined && isOwnClick) toggle(row);
        },
      })}
    />
  );
}
