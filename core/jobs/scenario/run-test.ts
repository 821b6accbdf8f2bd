import { rm } from 'node:fs/promises';
import { Findings } from '#core/analysis/rules/findings.ts';
import { counted, messageOf } from '#core/base/display.ts';
import type { JsonObject, JsonPath } from '#core/base/json/value.ts';
import type { Connection } from '#core/client/connection.ts';
import { type Answers, answererFrom } from '#core/client/inputs/from-data.ts';
import { SettingsError } from '#core/client/reply.ts';
import { openServerStream, watchListChanges } from '#core/client/subscriptions.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import { Inbox } from '#core/session/inbox.ts';
import { Recording } from '#core/trace/recording.ts';
import { type Case, redacted } from '../reporters/report.ts';
import type { TestContext } from './actions.ts';
import { learnCredentials, learnEnvironment } from './credentials.ts';
import type { ScenarioFile, ScenarioTest } from './load.ts';
import { runStep, titleOf } from './run-step.ts';
import type { Snapshots } from './snapshots.ts';
import { StepFailure } from './step-failure.ts';
import { Variables } from './variables.ts';

export interface TestOptions {
  server: ServerConfig;
  /** Gives a connection that is not open yet. */
  connect(config: ServerConfig, recording: Recording): Connection;
  /** What `${env:NAME}` reads. */
  environment: NodeJS.ProcessEnv;
  /** Where a test is recorded. Unless it is to be kept, the file is removed when the test passes. */
  traceFor(test: ScenarioTest): { path: string; keep?: boolean };
  meta?: JsonObject;
  signal?: AbortSignal;
  /** Before the connection opens. */
  onRecording?(recording: Recording): void;
}

export interface StepResult {
  title: string;
  line: number;
  outcome: Case['outcome'];
  /** The frame that shows its outcome. */
  frame?: number;
}

export interface TestResult extends Case {
  steps: StepResult[];
  /** What failed. */
  cause?: 'settings' | 'connection' | 'step' | 'finding';
  /** The trace that was kept, and the frame of the failure in it. */
  trace?: string;
  frame?: number;
}

type TestFailure = Pick<TestResult, 'cause' | 'line' | 'details'> & { message: string; frame: number };

const MOST_FINDINGS = 10;

export const unrun = ({ path, lineOf }: ScenarioFile, { name, index, steps }: ScenarioTest): TestResult => ({
  name,
  outcome: 'unchecked',
  file: path,
  line: lineOf(['tests', index]),
  steps: steps.map((step, position) => ({
    title: titleOf(step),
    line: lineOf(['tests', index, 'steps', position]),
    outcome: 'unchecked',
  })),
});

async function open(connection: Connection, { steps }: ScenarioTest): Promise<void> {
  // The handshake declares whatever any step can answer.
  const { kinds } = answererFrom(Object.assign({}, ...steps.map(({ answers }) => answers)) as Answers);
  connection.answerer = { ...answererFrom({}), kinds };
  await connection.open();
  const awaited = steps.flatMap((step) => step.await ?? step.awaitNone ?? []);
  if (awaited.some((method) => method.endsWith('/list_changed'))) await watchListChanges(connection);
  else if (awaited.length > 0 || kinds.length > 0) await openServerStream(connection);
}

async function runSteps(file: ScenarioFile, test: ScenarioTest, context: TestContext, results: StepResult[]) {
  const { recording } = context.connection;
  const snapshotsByTitle = new Map<string, number>();
  for (const [position, step] of test.steps.entries()) {
    const result = results[position] as StepResult;
    const { title, line } = result;
    const nth = (snapshotsByTitle.get(title) ?? 0) + (step.snapshot ? 1 : 0);
    snapshotsByTitle.set(title, nth);
    context.lineOf = (place: JsonPath) => file.lineOf(['tests', test.index, 'steps', position, ...place]);
    const { expect, save, snapshot, ...sent } = step;
    learnCredentials(recording.redactor, context.variables.fill(sent));
    recording.note({ type: 'note', topic: 'step', text: `${title} (line ${line})` });
    try {
      result.frame = await runStep(
        step,
        context.redact(`${test.name} > ${title}${nth > 1 ? ` (${nth})` : ''}`),
        context,
      );
      result.outcome = 'passed';
    } catch (error) {
      const { place = [], details, frame = recording.length - 1 } = error instanceof StepFailure ? error.evidence : {};
      Object.assign(result, { outcome: 'failed', frame });
      const message = `${title}: ${messageOf(error).trim()}`;
      return { cause: 'step', line: context.lineOf(place), message, details, frame } satisfies TestFailure;
    }
  }
  return undefined;
}

/** A step that failed comes first, and the findings follow it, since they may be why. */
function withFindings(failure: TestFailure | undefined, findings: Findings): TestFailure | undefined {
  const found = findings.list().filter(({ host }) => !host);
  const [first] = found;
  if (!first) return failure;
  const details = found
    .slice(0, MOST_FINDINGS)
    .flatMap(({ rule, message, fix, frame }) => [`  ${rule} (frame ${frame}): ${message}`, `    ${fix}`]);
  if (failure)
    return { ...failure, details: [...(failure.details ?? []), 'The server also broke the protocol:', ...details] };
  const rules = [...new Set(found.map(({ rule }) => rule))].join(', ');
  return {
    cause: 'finding',
    message: `The steps passed, but the server broke the protocol: ${counted(found.length, 'error')}.`,
    details: [...details, `To accept this, add to the test or the file: allow: [${rules}]`],
    frame: first.frame,
  };
}

/** Runs one test on a connection of its own. It rejects only when the trace cannot be written. */
export async function runTest(
  file: ScenarioFile,
  test: ScenarioTest,
  snapshots: Snapshots,
  options: TestOptions,
): Promise<TestResult> {
  const { environment, signal } = options;
  const trace = options.traceFor(test);
  const recording = new Recording(trace.path);
  learnEnvironment(recording.redactor, environment);
  options.onRecording?.(recording);
  const findings = new Findings(recording.model, { least: 'error', off: test.allow });
  const connection = options.connect(
    { ...options.server, manual: undefined, client: { ...options.server.client, ...test.client } },
    recording,
  );
  const result = unrun(file, test);
  const context: TestContext = {
    connection,
    inbox: new Inbox(recording),
    variables: new Variables(environment),
    snapshots,
    meta: options.meta,
    unsubscribedAt: 0,
    snapshotsWritten: 0,
    redact: (text) => recording.redact(text),
    lineOf: () => result.line as number,
  };

  const stop = (): void => void connection.close();
  signal?.addEventListener('abort', stop);
  const stopped: TestFailure | undefined = await open(connection, test).then(
    () => runSteps(file, test, context, result.steps),
    (error: unknown) => ({
      cause: error instanceof SettingsError ? 'settings' : 'connection',
      message: `No connection. ${messageOf(error)}`,
      frame: connection.run.failure?.frame ?? recording.length - 1,
    }),
  );
  signal?.removeEventListener('abort', stop);
  const lost = connection.run.failure;
  await connection.close();
  findings.settle();
  await findings.finish();
  findings.close();

  const ended = lost && { cause: 'step' as const, message: `The connection ended. ${lost.cause}`, frame: lost.frame };
  const failure = signal?.aborted ? undefined : withFindings(stopped ?? ended, findings);
  if (failure) {
    const [first, ...rest] = failure.message.split('\n');
    const message = `${file.path}:${failure.line ?? result.line}: ${first}`;
    Object.assign(result, failure, { outcome: 'failed', message, details: [...rest, ...(failure.details ?? [])] });
    const text = [`${test.name}: ${message}`, ...(result.details ?? [])].join('\n');
    recording.note({ type: 'note', topic: 'failure', text, data: { frame: failure.frame } });
  } else if (signal?.aborted) Object.assign(result, { message: 'stopped', steps: unrun(file, test).steps });
  else {
    result.outcome = 'passed';
    if (context.snapshotsWritten > 0) result.message = `${counted(context.snapshotsWritten, 'snapshot')} stored`;
  }
  result.durationMs = recording.now();
  recording.close();
  const isKept = failure !== undefined || trace.keep;
  if (!isKept) await rm(trace.path, { force: true });
  return { ...redacted(result, context.redact), file: file.path, trace: isKept ? trace.path : undefined };
}
