import type { ClipboardEvent, ReactNode } from 'react';
import type { LineRow } from '#core/content/layouts/layout.ts';
import type { LayoutSpec } from '#electron/contract/content.ts';
import { Empty } from '#renderer/ui/notice.tsx';
import { VirtualList } from '#renderer/ui/virtual-list.tsx';
import { Marked } from './marked.tsx';
import { useRows } from './use-rows.ts';
import type { ViewProps } from './viewer.ts';

export const LINE_HEIGHT = 18;
const SIGNS = { added: '+', removed: '−', skipped: '' };

/** Copies a selection without the breaks that wrapping put in. */
function copyUnwrapped(event: ClipboardEvent): void {
  const selection = getSelection();
  const lines = selection?.rangeCount
    ? [...selection.getRangeAt(0).cloneContents().querySelectorAll('.line-text')]
    : [];
  if (lines.length < 2) return;
  const texts = lines.map((line, at) => (at > 0 && line.classList.contains('starts') ? '\n' : '') + line.textContent);
  event.clipboardData.setData('text/plain', texts.join(''));
  event.preventDefault();
}

function Lines({ label, layout, ...props }: ViewProps & { label: string; layout: LayoutSpec }): ReactNode {
  const rows = useRows<LineRow>(props, layout);
  const isDiff = layout.kind === 'diff';
  if (!rows.ready) return <Empty>{isDiff && 'Comparing…'}</Empty>;
  if (rows.total === 0) return <Empty>{isDiff ? 'No line differs.' : 'Empty: 0 bytes.'}</Empty>;
  const numbered = props.source.as !== 'raw' || isDiff;
  const gutter = `${isDiff ? 5 : Math.max(2, String(rows.total).length)}ch`;

  const renderRow = (row: LineRow): ReactNode => (
    <>
      {numbered && (
        <span className="line-label" style={{ minWidth: gutter }}>
          {row.label}
        </span>
      )}
      {isDiff && <span className="line-sign">{row.change && SIGNS[row.change]}</span>}
      <span className={row.label ? 'line-text starts' : 'line-text'}>
        {row.spans.map(([text, style], at) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: the spans have nothing but their order
          <span key={at} className={style && `syntax-${style}`}>
            <Marked text={text} query={props.search?.query} />
          </span>
        ))}
      </span>
    </>
  );
  return (
    <div className="fill" onCopy={copyUnwrapped}>
      <VirtualList
        label={label}
        className="lines mono"
        wide
        rows={rows}
        rowHeight={LINE_HEIGHT}
        selected={rows.hit}
        rowProps={(row) => ({ className: row?.change })}
        renderRow={renderRow}
      />
    </div>
  );
}

const textIn =
  (form: 'plain' | 'indented' | 'raw') =>
  (props: ViewProps): ReactNode => (
    <Lines {...props} label="Text" layout={{ kind: 'text', columns: props.columns, form }} />
  );

export const PlainText = textIn('plain');
export const IndentedText = textIn('indented');
export const RawText = textIn('raw');

export const Hex = (props: ViewProps): ReactNode => (
  <Lines {...props} label="Hex" layout={{ kind: 'hex', columns: props.columns }} />
);

export const Changes = (props: ViewProps): ReactNode =>
  props.previous && (
    <Lines {...props} label="Changes" layout={{ kind: 'diff', columns: props.columns, before: props.previous }} />
  );
