import { ChevronUp, Copy } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import type { Finding } from '#core/analysis/rules/findings.ts';
import { countByLevel } from '#core/analysis/rules/tally.ts';
import { formatDuration } from '#core/base/display.ts';
import type { AuditPass, CheckResult } from '#core/jobs/audit/result.ts';
import type { AuditDepth, AuditView } from '#electron/contract/checks.ts';
import { FindingGroups, moveFocus } from '#renderer/features/findings/finding-groups.tsx';
import { openContents, selectFrame } from '#renderer/services/selection.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Empty, Notice } from '#renderer/ui/notice.tsx';
import { Pane } from '#renderer/ui/pane.tsx';
import { Segmented } from '#renderer/ui/segmented.tsx';
import { attempt } from '#renderer/ui/toast.tsx';
import { CheckRow, findingsOf, standingOf } from './check-row.tsx';
import './checks.css';

const SCOPES = [
  { name: 'thorough', label: 'Thorough', title: 'Add irregular probes, on connections of their own' },
  { name: 'allRevisions', label: 'All revisions', title: 'Audit in each revision that the server speaks' },
] as const;

const findingsIn = (pass: AuditPass | undefined, all: Finding[]): Finding[] =>
  all.filter(({ id }) => pass?.checks.some((check) => check.findings.includes(id)));

function statusOf({ state, doing, result }: AuditView): string {
  if (state === 'running') return `Checking: ${doing}`;
  const standings = result.passes.flatMap(({ checks }) => checks.map((check) => standingOf(check, result.findings)));
  const counts = (['failed', 'warning', 'passed', 'skipped'] as const).flatMap((standing) => {
    const count = standings.filter((each) => each === standing).length;
    return count > 0 ? `${count} ${standing === 'warning' ? 'with warnings' : standing}` : [];
  });
  const ending = state === 'done' ? 'Finished' : 'Stopped';
  return `${ending} after ${formatDuration(result.durationMs)}${counts.length > 0 ? ': ' : ''}${counts.join(', ')}. ${doing}`;
}

function Revisions({
  view,
  shown,
  onChange,
}: {
  view: AuditView;
  shown?: string;
  onChange(revision: string): void;
}): ReactElement {
  const { passes, findings } = view.result;
  const options = passes.map((pass) => {
    const found = countByLevel(findingsIn(pass, findings).filter(({ level }) => level !== 'hint'));
    const remark = pass.unspoken ? 'not spoken' : found;
    const label = (
      <>
        {pass.revision} {remark && <span className="dim">{remark}</span>}
      </>
    );
    return { value: pass.revision ?? '', label };
  });
  return (
    <div className="toolbar audit-revisions">
      <Segmented label="Revision" options={options} value={shown} onChange={onChange} />
    </div>
  );
}

function PassReport({ tab, pass, view }: { tab: number; pass: AuditPass | undefined; view: AuditView }): ReactElement {
  const [opened, setOpened] = useState<number>();
  const findings = findingsIn(pass, view.result.findings);
  if (pass?.unspoken)
    return <Empty title={`The server does not speak ${pass.revision}`}>{pass.unspoken} That is no fault.</Empty>;

  function show(finding: Finding | undefined, frame = finding?.frame): void {
    setOpened(finding?.id);
    if (frame === undefined) return;
    selectFrame(tab, frame);
    openContents(tab, frame);
  }
  function choose(check: CheckResult): void {
    const [first] = findingsOf(check, findings);
    show(first, first?.frame ?? check.frame);
  }
  const isOver = view.state === 'done' && !view.result.failure;
  return (
    <div className="audit-columns">
      <ul aria-label="Checks" onKeyDown={moveFocus}>
        {pass?.checks.map((check, position) => (
          <CheckRow
            key={check.name}
            check={check}
            findings={findings}
            isTabStop={position === 0}
            onChoose={() => choose(check)}
          />
        ))}
      </ul>
      {findings.length > 0 ? (
        <FindingGroups tab={tab} findings={findings} opened={findings.find(({ id }) => id === opened)} onOpen={show} />
      ) : (
        <Empty title={isOver ? 'No findings' : 'No findings so far'}>
          The audit has connections of its own, and calls no tool. Choose a check to see its frames.
        </Empty>
      )}
    </div>
  );
}

export interface AuditPanelProps {
  tab: number;
  view: AuditView;
  onStart(scope: AuditDepth): unknown;
  onStop(): unknown;
  onCopy(): unknown;
  onHide(): void;
}

export function AuditPanel({ tab, view, onStart, onStop, onCopy, onHide }: AuditPanelProps): ReactElement {
  const [scope, setScope] = useState(view.scope);
  const [chosen, setChosen] = useState<string>();
  const { passes, failure } = view.result;
  const pass = passes.find(({ revision }) => revision === chosen) ?? passes.find(({ checks }) => checks.length > 0);
  const tools = (
    <>
      <span className="audit-status clip dim" role="status">
        {statusOf(view)}
      </span>
      {SCOPES.map(({ name, label, title }) => (
        <label key={name} title={title}>
          <input
            type="checkbox"
            checked={scope[name]}
            onChange={({ target }) => setScope({ ...scope, [name]: target.checked })}
          />
          {label}
        </label>
      ))}
      <Button onClick={() => attempt(view.state === 'running' ? onStop : () => onStart(scope))}>
        {view.state === 'running' ? 'Stop' : 'Run again'}
      </Button>
      <Button icon={Copy} label="Copy the audit report" onClick={() => attempt(onCopy)} />
      <Button icon={ChevronUp} label="Hide the audit report" onClick={onHide} />
    </>
  );
  return (
    <div className="audit">
      <Pane title="Audit" tools={tools}>
        {failure && (
          <Notice tone="error">
            The audit could not connect. If only one copy of the server can run, stop it in its own tab and run the
            audit again.
          </Notice>
        )}
        {passes.length > 1 && <Revisions view={view} shown={pass?.revision} onChange={setChosen} />}
        <PassReport tab={tab} pass={pass} view={view} />
      </Pane>
    </div>
  );
}
