import { type ReactElement, type ReactNode, useState } from 'react';
import type { ChangeKind } from '#core/analysis/compare/json-changes.ts';
import type { CompareRow } from '#core/analysis/compare/report.ts';
import { engine, useQuery } from '#renderer/services/engine.ts';
import { usePagedRows } from '#renderer/services/use-paged-rows.ts';
import { VirtualList } from '#renderer/ui/virtual-list.tsx';

const TONES: Record<ChangeKind, string> = { added: 'ok', removed: 'error', changed: 'warning' };

function cellsOf(row: CompareRow | undefined): ReactNode {
  if (!row) return null;
  const { change, label, text } = row;
  return (
    <>
      {change && <span className={`badge compare-badge ${TONES[change]}`}>{change}</span>}
      {change ? <span className="mono clip compare-label">{label}</span> : <strong>{label}</strong>}
      <span className={`clip grow dim ${change ? 'mono' : ''}`}>{text}</span>
    </>
  );
}

const Value = ({ side, text }: { side: string; text: string | undefined }): ReactElement => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by keyboard
  <fieldset aria-label={`In ${side}`} tabIndex={0}>
    <strong>{side}</strong>
    {text === undefined ? <p className="dim">Not there</p> : <pre className="wrap">{text}</pre>}
  </fieldset>
);

/** The tab's last comparison, above both sides of the selected change. */
export function ChangeList({ tab }: { tab: number }): ReactElement {
  const rows = usePagedRows((range) => engine.compareRows({ tab, range }), 'rows');
  const [selected, setSelected] = useState<number>();
  const detail = useQuery('compareDetail', selected === undefined ? undefined : { tab, row: selected }).data;
  return (
    <>
      <VirtualList
        label="Differences"
        count={rows.total}
        selected={selected}
        onSelect={setSelected}
        onRange={rows.onRange}
        rowProps={(position) => ({ className: `compare-${rows.rowAt(position)?.kind}` })}
        renderRow={(position) => cellsOf(rows.rowAt(position))}
      />
      {(detail?.before ?? detail?.after) !== undefined && (
        <div className="compare-detail">
          <Value side="A" text={detail?.before} />
          <Value side="B" text={detail?.after} />
        </div>
      )}
    </>
  );
}
