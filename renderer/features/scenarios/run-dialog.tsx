import './scenarios.css';
import { Play, Square } from 'lucide-react';
import type { ReactElement } from 'react';
import { counted, formatCount, formatDuration, oneLine } from '#core/base/display.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import type { OpenScenario, TestRow, TestState } from '#electron/contract/scenarios.ts';
import { desktop } from '#renderer/services/desktop.ts';
import { engine, useQuery } from '#renderer/services/engine.ts';
import { useTabs } from '#renderer/services/tabs.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Definitions } from '#renderer/ui/definitions.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Empty, Notice } from '#renderer/ui/notice.tsx';
import { Segmented } from '#renderer/ui/segmented.tsx';
import { VirtualList } from '#renderer/ui/virtual-list.tsx';
import { chooseScenario, runDemoScenario, SCENARIO_FILTERS, showScenarioDialog, useScenarios } from './actions.ts';
import { StateMark } from './state-mark.tsx';
import { TestDetail } from './test-detail.tsx';

const TALLIED: [TestState, string][] = [
  ['failed', 'failed'],
  ['passed', 'passed'],
  ['unchecked', 'not run'],
];

function tally({ tests, running }: OpenScenario): string {
  const parts = TALLIED.flatMap(([state, word]) => {
    const count = tests.filter((test) => test.state === state).length;
    return count > 0 ? `${formatCount(count)} ${word}` : [];
  });
  if (running) return [`Running ${counted(tests.length, 'test')}`, ...parts].join(', ');
  return parts.join(', ') || (tests.length > 0 ? `${counted(tests.length, 'test')}, not run yet` : '');
}

async function copyDemo(): Promise<void> {
  const path = await desktop.chooseSavePath({ name: 'support-desk.yaml', filters: SCENARIO_FILTERS });
  if (path !== undefined) await engine.copyDemoScenario({ path });
}

function cellsOf({ name, state, durationMs }: TestRow): ReactElement {
  return (
    <>
      <StateMark state={state} />
      <span className="grow clip">{oneLine(name)}</span>
      {durationMs !== undefined && <span className="dim">{formatDuration(durationMs)}</span>}
    </>
  );
}

function OpenFile({ scenario, tab }: { scenario: OpenScenario; tab: number | undefined }): ReactElement {
  const { path, isDemo, problem, server, serverChanged, running, tests } = scenario;
  const { against: wanted, selected: chosen } = useScenarios();
  const live = useTabs(({ tabs }) => tabs?.find((each) => each.id === tab && each.live));
  const targets = [
    ...(server ? [{ value: 'file', label: 'The file’s server' } as const] : []),
    ...(live ? [{ value: 'tab', label: `This tab's: ${oneLine(live.name, 30)}` } as const] : []),
    ...(isDemo ? [{ value: 'faulty', label: 'The faulty demo' } as const] : []),
  ];
  const against = (targets.find(({ value }) => value === wanted) ?? targets[0])?.value;
  const firstFailed = tests.findIndex(({ state }) => state === 'failed');
  const selected = Math.min(chosen ?? Math.max(0, firstFailed), tests.length - 1);
  const file = isDemo ? 'The demo’s support-desk.yaml' : oneLine(path, 1000);

  async function run(only?: string, update?: boolean): Promise<void> {
    let other: ServerConfig | undefined = against === 'faulty' ? { transport: 'demo', faulty: true } : undefined;
    if (against === 'tab' && live) other = await engine.tabConfig({ tab: live.id });
    if (only === undefined) useScenarios.setState({ selected: undefined });
    await engine.runScenario({ server: other, only, update });
  }

  return (
    <>
      <div className="scenario-bar">
        <Button
          variant="primary"
          icon={running ? Square : Play}
          onClick={running ? () => engine.stopScenario({}) : run}
        >
          {running ? 'Stop' : tests.length > 0 ? 'Run' : 'Read it again'}
        </Button>
        {targets.length > 1 && <span className="dim">against</span>}
        {targets.length > 1 && (
          <Segmented
            label="Run against"
            options={targets}
            value={against}
            onChange={(value) => useScenarios.setState({ against: value })}
          />
        )}
        <output className="grow clip">{tally(scenario)}</output>
      </div>
      <Definitions className="scenario-facts mono-values" terms={{ File: file, ...(against === 'file' && server) }} />
      {serverChanged && against === 'file' && (
        <Notice tone="warning">Nothing has run yet. Check what the file starts now, then press Run.</Notice>
      )}
      {problem && <Notice tone="error">{problem}</Notice>}
      {!against && !problem && (
        <Notice tone="warning">The file has no “server”. Connect to one, and run the file from its tab.</Notice>
      )}
      {tests.length > 0 && (
        <div className="scenario-panes">
          <div className="fill">
            <VirtualList
              label="Tests"
              rows={{ total: tests.length, rowAt: (position) => tests[position] }}
              selected={selected}
              onSelect={(position) => useScenarios.setState({ selected: position })}
              renderRow={cellsOf}
            />
          </div>
          <TestDetail test={selected} onRun={running ? undefined : run} />
        </div>
      )}
    </>
  );
}

export function RunDialog({ tab }: { tab: number | undefined }): ReactElement {
  const { data: scenario, error, stale } = useQuery('scenario', {}, 'scenarios');
  const open = <Button onClick={chooseScenario}>Open a file…</Button>;
  const demo = <Button onClick={runDemoScenario}>Run the demo’s tests</Button>;
  return (
    <Dialog
      title="Scenarios"
      width={1040}
      height={620}
      onClose={() => showScenarioDialog(undefined)}
      footer={
        scenario && (
          <>
            <span className="grow dim clip">
              Each run reads the file again. In CI: <code>sonde test FILE --junit report.xml</code>
            </span>
            {scenario.isDemo ? <Button onClick={copyDemo}>Save a copy…</Button> : demo}
            {open}
          </>
        )
      }
    >
      {error && <Notice tone="error">{error}</Notice>}
      {scenario && <OpenFile scenario={scenario} tab={tab} />}
      {!scenario && !stale && (
        <Empty
          title="No scenario file is open"
          actions={
            <div className="scenario-choices">
              {open}
              {demo}
            </div>
          }
        >
          A scenario file holds tests that run here and in CI. To make one, select requests in the trace, and choose
          “Save as a scenario”.
        </Empty>
      )}
    </Dialog>
  );
}
