import { ChevronUp, Copy } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import type { Finding } from '#core/analysis/rules/findings.ts';
import { countByLevel } from '#core/analysis/rules/tally.ts';
import { formatDuration } from '#core/base/display.ts';
import type { AuditPass, AuditResult, CheckResult } from '#core/jobs/audit/result.ts';
import type { AuditDepth, AuditView } from '#electron/contract/checks.ts';
import { FindingGroups, moveFocus } from '#renderer/features/findings/finding-groups.tsx';
import { runCommand } from '#renderer/services/commands.ts';
import { openContents, selectFrame } from '#renderer/services/selection.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Checkbox } from '#renderer/ui/form.tsx';
import { Empty, Notice } from '#renderer/ui/notice.tsx';
import { Pane } from '#renderer/ui/pane.tsx';
import { Segmented } from '#renderer/ui/segmented.tsx';
import { CheckRow, findingsOf, outcomeOf } from './check-row.tsx';
import './checks.css';

const SCOPES = [
  { name: 'thorough', label: 'Thorough', title: 'Add irregular probes, on connections of their own' },
  { name: 'allRevisions', label: 'All revisions', title: 'Audit in each revision that the server speaks' },
] as const;

const findingsIn = (pass: AuditPass | undefined, all: Finding[]): Finding[] =>
  all.filter(({ id }) => pass?.checks.some((check) => check.findings.includes(id)));

function statusOf({ state, doing, result }: AuditView): string {
  if (state === 'running') return `Checking: ${doing}`;
  const outcomes = result.passes.flatMap(({ checks }) => checks.map((check) => outcomeOf(check, result.findings)));
  const counts = (['failed', 'warning', 'passed', 'skipped'] as const).flatMap((outcome) => {
    const count = outcomes.filter((each) => each === outcome).length;
    return count > 0 ? `${count} ${outcome === 'warning' ? 'with warnings' : outcome}` : [];
  });
  const ending = state === 'done' ? 'Finished' : 'Stopped';
  return `${ending} after ${formatDuration(result.durationMs)}${counts.length > 0 ? ': ' : ''}${counts.join(', ')}. ${doing}`;
}

function revisionOptions({ passes, findings }: AuditResult): { value: string; label: ReactElement }[] {
  return passes.map((pass) => {
    const found = countByLevel(findingsIn(pass, findings).filter(({ level }) => level !== 'hint'));
    const remark = pass.unspoken ? 'not spoken' : found;
    const label = (
      <>
        {pass.revision} {remark && <span className="dim">{remark}</span>}
      </>
    );
    return { value: pass.revision ?? '', label };
  });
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

interface AuditPanelProps {
  tab: number;
  view: AuditView;
  onStart(scope: AuditDepth): unknown;
}

export function AuditPanel({ tab, view, onStart }: AuditPanelProps): ReactElement {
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
        <Checkbox key={name} title={title} checked={scope[name]} onChange={(on) => setScope({ ...scope, [name]: on })}>
          {label}
        </Checkbox>
      ))}
      <Button onClick={() => (view.state === 'running' ? runCommand('check.stop') : onStart(scope))}>
        {view.state === 'running' ? 'Stop' : 'Run again'}
      </Button>
      <Button icon={Copy} label="Copy the audit report" onClick={() => runCommand('check.copy')} />
      <Button icon={ChevronUp} label="Hide the audit report" onClick={() => runCommand('check.open')} />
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
        {passes.length > 1 && (
          <div className="toolbar audit-revisions">
            <Segmented
              label="Revision"
              options={revisionOptions(view.result)}
              value={pass?.revision}
              onChange={setChosen}
            />
          </div>
        )}
        <PassReport tab={tab} pass={pass} view={view} />
      </Pane>
    </div>
  );
}
