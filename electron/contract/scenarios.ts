import { z } from 'zod';
import { serverConfig } from '#core/config/config-schema.ts';
import type { ScenarioDraft } from '#core/jobs/scenario/record/draft.ts';
import { call } from './call.ts';
import { tabId as tab } from './source.ts';

export type TestState = 'idle' | 'running' | 'passed' | 'failed' | 'unchecked';

export interface TestRow {
  name: string;
  state: TestState;
  durationMs?: number;
}

export interface TestDetail extends TestRow {
  /** Why it failed or was not run, with the diff. */
  report?: string;
  steps: { title: string; line: number; state: TestState; frame?: number }[];
  /** The frame of its failure. */
  frame?: number;
}

export interface OpenScenario {
  path: string;
  isDemo: boolean;
  /** Why it cannot be run as it is. */
  problem?: string;
  /** All that a run would start, reach or read, as the file has it. */
  server?: [label: string, value: string][];
  /** The file was edited to use another server, so the run that was asked for did not begin. */
  serverChanged: boolean;
  running: boolean;
  tests: TestRow[];
}

export const MOST_RECORDED_FRAMES = 2000;

const index = z.number().int().nonnegative();
const recorded = z.object({
  tab,
  frames: z.array(index).max(MOST_RECORDED_FRAMES),
  name: z.string(),
  path: z.string(),
});

export const scenarioCalls = {
  suggestScenarioPath: call(z.object({ tab })).returns<string>(),
  draftScenario: call(recorded).returns<ScenarioDraft>(),
  /** Makes the file, or adds to it. Gives its absolute path. */
  saveScenario: call(recorded).returns<string>(),
  /** Reads a file, or else the demo's. It starts nothing. */
  openScenario: call(z.object({ path: z.string().optional() })).returns(),
  scenario: call(z.object({})).returns<OpenScenario | undefined>(),
  scenarioTest: call(z.object({ test: index })).returns<TestDetail | undefined>(),
  /** Reads the open file again and runs it. `server` takes the place of the file's own. */
  runScenario: call(
    z.object({ server: serverConfig.optional(), only: z.string().optional(), update: z.boolean().optional() }),
  ).returns(),
  stopScenario: call(z.object({})).returns(),
  /** Gives a tab with the trace of that test's last run. */
  openTestTrace: call(z.object({ test: index })).returns<number>(),
  copyDemoScenario: call(z.object({ path: z.string() })).returns(),
};
