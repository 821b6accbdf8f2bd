import { oneLine } from '#core/base/display.ts';
import { asText, isMap, sameScalar } from '#core/base/json/exact-values.ts';
import { at, stringAt } from '#core/base/json/value.ts';
import { type Answers, answererFrom } from '#core/client/inputs/from-data.ts';
import { explainError } from '#core/protocol/error-codes.ts';
import type { Exchange } from '#core/protocol/exchange.ts';
import { act, type StepReply, type TestContext } from './actions.ts';
import { learnCredentials } from './credentials.ts';
import { describeMismatches, firstMismatches } from './diff.ts';
import { codeNamed } from './error-names.ts';
import { actionOf, type ExpectedError, type Step } from './format.ts';
import { differences, type Mismatch, match } from './match.ts';
import { parsePath } from './paths.ts';
import { snapshotOf } from './snapshots.ts';
import { StepFailure } from './step-failure.ts';

/** As the file has it, so no variable's value is in it. */
export const titleOf = (step: Step): string => `${actionOf(step)} ${step[actionOf(step)]}`;

/** Performs the step with its own answers and time limit. */
async function performed(step: Step, context: TestContext): Promise<StepReply> {
  const {
    variables,
    session: { connection },
  } = context;
  const action = actionOf(step);
  const filled = { ...variables.fill(step), [action]: variables.text(step[action] as string), expect: step.expect };
  let unanswered: StepFailure | undefined;
  let asked = false;
  const answerer = answererFrom((filled.answers ?? {}) as Answers, ({ kind, params, frame }) => {
    const what =
      kind === 'sampling' ? 'for sampling' : `"${oneLine(context.redact(stringAt(params, 'message') ?? ''))}"`;
    unanswered ??= new StepFailure(`The server asked ${what}, and the step has no answer left.`, { frame });
  });
  connection.answerer = {
    ...connection.answerer,
    answer(question) {
      asked = true;
      return answerer.answer(question);
    },
  };
  const outcome = await act(filled, context).catch((error: unknown) => Promise.reject(unanswered ?? error));
  if (unanswered) throw unanswered;
  if (step.answers && !asked && outcome.result?.kind !== 'rpcError') {
    throw new StepFailure('The step has answers, but the server asked nothing.', {
      frame: outcome.frame,
      place: ['answers'],
    });
  }
  return outcome;
}

function checkMatch(found: Iterable<Mismatch>, { frame, subject }: StepReply, context: TestContext): void {
  const mismatches = firstMismatches(found);
  if (mismatches.length === 0) return;
  learnCredentials(context.session.trace.redactor, subject);
  const details = describeMismatches(mismatches, context);
  throw new StepFailure('The reply differs (- expected, + received).', { frame, place: mismatches[0]?.place, details });
}

function describeCode(code: unknown, { method, run }: Exchange): string {
  const { name } = explainError(typeof code === 'number' ? code : undefined, method, run.revision);
  return `${code === undefined ? 'no code' : asText(code)} (${name})`;
}

function checkRefusal(
  expected: ExpectedError | undefined,
  outcome: StepReply,
  exchange: Exchange,
  context: TestContext,
): void {
  const { frame, subject } = outcome;
  const sent = at(subject, 'error', 'code');
  const text = oneLine(context.redact(stringAt(subject, 'error', 'message') ?? ''), 1000);
  const refusal = `error ${describeCode(sent, exchange)}: ${text}`;
  if (expected === undefined) throw new StepFailure(`The server answered with ${refusal}`, { frame });
  const { code: wanted = [], ...members } = (isMap(expected) ? expected : { code: expected }) as Extract<
    ExpectedError,
    { code?: unknown }
  >;
  const { method, run } = exchange;
  const codes = [wanted]
    .flat()
    .map((each) => (typeof each === 'string' ? codeNamed(each, method, run.revision) : each));
  if (codes.length > 0 && !codes.some((code) => sameScalar(code, sent))) {
    const details = [`  - error ${codes.map((code) => describeCode(code, exchange)).join(' or ')}`, `  + ${refusal}`];
    const message = `The error code differs (- expected in ${run.revision}, + received).`;
    throw new StepFailure(message, { frame, place: ['expect', 'error'], details });
  }
  checkMatch(match({ error: members }, subject, context.variables), outcome, context);
}

function checkResult({ expect }: Step, outcome: StepReply, context: TestContext): void {
  const { frame, subject, result } = outcome;
  if (expect?.error !== undefined) {
    const came = { path: ['result'], place: ['expect', 'error'], expected: undefined, actual: subject };
    const evidence = { frame, place: came.place, details: describeMismatches([came], context) };
    throw new StepFailure('An error was expected, but the request succeeded.', evidence);
  }
  if (result?.kind === 'toolError' && (expect?.isError ?? at(expect, 'result', 'isError')) === undefined)
    throw new StepFailure(result.problem, { frame });
  if (expect) checkMatch(match(expect, subject, context.variables), outcome, context);
}

function checkSnapshot({ snapshot }: Step, key: string, { subject, frame }: StepReply, context: TestContext): void {
  const { snapshots, redact } = context;
  const evidence = { frame, place: ['snapshot'] };
  learnCredentials(context.session.trace.redactor, subject);
  const actual = snapshotOf(subject, isMap(snapshot) ? snapshot.ignore : [], redact);
  if (isMap(snapshot) && Object.keys(actual).length === 0)
    throw new StepFailure('Everything is ignored, so the snapshot would check nothing.', evidence);
  const stored = snapshots.get(key);
  const mismatches = firstMismatches(differences(stored, actual, { path: [], place: [] }));
  if (mismatches.length === 0) return;
  if (snapshots.updating) {
    snapshots.set(key, actual);
    context.snapshotsWritten++;
  } else if (stored === undefined) {
    throw new StepFailure(`${snapshots.path} has no snapshot for it. Store one with --update.`, evidence);
  } else {
    const details = [...describeMismatches(mismatches, { redact }), 'If the reply is right, store it with --update.'];
    throw new StepFailure('The reply differs from its snapshot (- stored, + received).', { ...evidence, details });
  }
}

function saveValues({ save = {} }: Step, { subject }: StepReply, { variables, session }: TestContext): void {
  for (const [name, path] of Object.entries(save)) {
    const value = at(subject, ...parsePath(path));
    variables.saved.set(name, value);
    learnCredentials(session.trace.redactor, { [name]: value });
  }
}

/** Gives the frame that shows its outcome, or throws a StepFailure. */
export async function runStep(step: Step, snapshotKey: string, context: TestContext): Promise<number> {
  const outcome = await performed(step, context);
  const { result, frame } = outcome;
  try {
    // First, so that a secret among them is known before a diff is made.
    saveValues(step, outcome, context);
    if (result?.kind === 'rpcError') checkRefusal(step.expect?.error, outcome, result.exchange as Exchange, context);
    else if (result) checkResult(step, outcome, context);
    for (const [name, path] of Object.entries(step.save ?? {})) {
      if (context.variables.saved.get(name) !== undefined) continue;
      throw new StepFailure(`The reply has nothing at ${path} to save.`, { place: ['save', name] });
    }
    if (step.snapshot) checkSnapshot(step, snapshotKey, outcome, context);
  } catch (error) {
    if (error instanceof StepFailure) error.evidence.frame ??= frame;
    throw error;
  }
  return frame;
}
