import { counted, formatDuration } from '#core/base/display.ts';
import { asText, asTexts, isMap } from '#core/base/json/exact-values.ts';
import type { JsonPath } from '#core/base/json/value.ts';
import { arrayAt, at, type JsonObject, objectAt } from '#core/base/json/value.ts';
import type { Connection } from '#core/client/connection.ts';
import { fetchList } from '#core/client/lists.ts';
import { perform } from '#core/client/perform.ts';
import type { Reply } from '#core/client/reply.ts';
import { unwatch, watch } from '#core/client/subscriptions.ts';
import type { Exchange } from '#core/protocol/exchange.ts';
import { isModern } from '#core/protocol/revisions.ts';
import { isLive } from '#core/protocol/run.ts';
import { expandTemplate, parseTemplate, type TemplateValues } from '#core/protocol/uri-template.ts';
import type { Arrival, Inbox } from '#core/session/inbox.ts';
import { valueIn } from '#core/trace/trace.ts';
import { describeMismatches, firstMismatches } from './diff.ts';
import type { Action, Step, StepOf } from './format.ts';
import { match } from './match.ts';
import { millisecondsOf } from './server-section.ts';
import type { Snapshots } from './snapshots.ts';
import { StepFailure } from './step-failure.ts';
import { callSubject, completionSubject, plainSubject, promptSubject, readSubject } from './subjects.ts';
import type { Variables } from './variables.ts';

/** What a step runs on. */
export interface TestContext {
  connection: Connection;
  inbox: Inbox;
  variables: Variables;
  snapshots: Snapshots;
  /** Added to `_meta` of every request. */
  meta?: Record<string, unknown>;
  /** The frame after the last unsubscription. What came before it was rightly sent. */
  unsubscribedAt: number;
  snapshotsWritten: number;
  redact(text: string): string;
  /** Of a place in the step under way. */
  lineOf(place: JsonPath): number;
}

const AWAIT_MS = 5000;
const AWAIT_NONE_MS = 500;

/** What came of a step. A refusal has the subject `{ error }`. */
export interface StepReply {
  subject: JsonObject;
  /** The frame that shows it. */
  frame: number;
  /** None where no reply was due. */
  exchange?: Exchange;
}

type Subject = (result: unknown) => JsonObject;

function outcomeOf(
  { recording }: Connection,
  { exchange, message }: Reply,
  subjectOf: Subject = plainSubject,
): StepReply {
  const frame = exchange.response < 0 ? exchange.end : exchange.response;
  if (exchange.state !== 'ok' && exchange.state !== 'error') {
    throw new StepFailure(`No reply came. ${exchange.cause ?? 'The request was cancelled.'}`, { frame });
  }
  if (exchange.interim) throw new StepFailure(`The server still wants input. ${exchange.cause ?? ''}`, { frame });
  const member = exchange.state === 'ok' ? 'result' : 'error';
  const value = valueIn(recording, frame, [...exchange.responsePath, member], at(message, member));
  return { subject: exchange.state === 'ok' ? subjectOf(value) : { error: value }, frame, exchange };
}

const outcomeAt = (connection: Connection, frame: number): StepReply =>
  outcomeOf(connection, { exchange: connection.recording.model.exchangeOf(frame) as Exchange, message: undefined });

function withMeta(params: JsonObject | undefined, step: Step, { meta }: TestContext): JsonObject | undefined {
  return meta || step.meta ? { ...params, _meta: { ...meta, ...objectAt(params, '_meta'), ...step.meta } } : params;
}

async function request(context: TestContext, step: Step, method: string, params?: JsonObject, subjectOf?: Subject) {
  const reply = await perform(context.connection, method, withMeta(params, step, context));
  return outcomeOf(context.connection, reply, subjectOf);
}

function uriOf({ read, vars }: StepOf<'read'>): string {
  if (!vars) return read;
  const parsed = parseTemplate(read);
  if ('error' in parsed) throw new StepFailure(`The template is invalid: ${parsed.error}.`);
  const values: TemplateValues = {};
  for (const [name, value] of Object.entries(vars)) {
    if (!parsed.variables.some((variable) => variable.name === name))
      throw new StepFailure(`The template has no variable "${name}".`, { place: ['vars', name] });
    values[name] = Array.isArray(value) ? value.map(asText) : isMap(value) ? asTexts(value) : asText(value);
  }
  return expandTemplate(read, values);
}

function claim({ inbox, variables }: TestContext, method: string, step: Step, ms: number, since = 0) {
  const isWanted = (arrival: Arrival): boolean =>
    arrival.method === method &&
    arrival.frame >= since &&
    (!step.expect || match(step.expect, inbox.paramsOf(arrival), variables).next().done === true);
  return inbox.claim(isWanted, ms);
}

function checkStillOpen({ connection: { run } }: TestContext): void {
  if (isLive(run)) return;
  throw new StepFailure(`The connection ended. ${run.failure?.cause ?? ''}`, { frame: run.failure?.frame });
}

function noneCame(context: TestContext, step: StepOf<'await'>, ms: number): StepFailure {
  const { unclaimed } = context.inbox;
  const alike = unclaimed.filter(({ method }) => method === step.await);
  const waited = `within ${formatDuration(ms)}`;
  const last = alike.at(-1);
  if (!last) {
    const others = [...new Set(unclaimed.map(({ method }) => method))].slice(0, 10).join(', ');
    const unasked = step.await.endsWith('/updated') && context.connection.recording.model.watches.byUri.size === 0;
    const details = [others && `These came: ${others}`, unasked && 'Nothing is subscribed to.'];
    return new StepFailure(`None came ${waited}.`, { details: details.filter((line) => !!line) as string[] });
  }
  const mismatches = firstMismatches(match(step.expect, context.inbox.paramsOf(last), context.variables));
  return new StepFailure(`${counted(alike.length, 'notification')} came ${waited}, but no match. The last one:`, {
    frame: last.frame,
    details: describeMismatches(mismatches, context),
  });
}

/** What each kind of step does. Its variables are filled in, but for those of `expect`. */
export const PERFORMERS: { [Name in Action]: (step: StepOf<Name>, context: TestContext) => Promise<StepReply> } = {
  async list(step, context) {
    const { connection } = context;
    const { pages, problem } = await fetchList(connection, step.list, { params: withMeta(undefined, step, context) });
    if (problem && connection.recording.model.exchangeOf(problem.frame)?.state === 'error')
      return outcomeAt(connection, problem.frame);
    if (problem) throw new StepFailure(`The list cannot be finished. ${problem.cause}`, { frame: problem.frame });
    const outcomes = pages.map(({ frame }) => outcomeAt(connection, frame));
    const entries = outcomes.flatMap(({ subject }) => arrayAt(subject, step.list) ?? []);
    const last = outcomes.at(-1) as StepReply;
    return { ...last, subject: plainSubject({ ...last.subject, [step.list]: entries }) };
  },
  read: (step, context) => request(context, step, 'resources/read', { uri: uriOf(step) }, readSubject),
  complete(step, context) {
    const { complete: of, argument: name, value = '', args } = step;
    const ref = /[{]|:\/\//.test(of) ? { type: 'ref/resource', uri: of } : { type: 'ref/prompt', name: of };
    const params = { ref, argument: { name, value: asText(value) }, context: args && { arguments: asTexts(args) } };
    return request(context, step, 'completion/complete', params, completionSubject);
  },
  async subscribe({ subscribe: uri }, { connection }) {
    const { state, cause, request, frame } = await watch(connection, uri);
    const exchange = connection.recording.model.exchangeOf(request);
    if (exchange?.state === 'error') return outcomeAt(connection, request);
    if (state === 'active') return { subject: {}, frame };
    throw new StepFailure(`There is no subscription. ${cause ?? 'The server did not acknowledge it.'}`, { frame });
  },
  async unsubscribe(step, context) {
    const { connection } = context;
    const uri = step.unsubscribe;
    let outcome: StepReply | undefined;
    if (!isModern(connection.run.revision)) outcome = await request(context, step, 'resources/unsubscribe', { uri });
    else if (connection.recording.model.watches.byUri.has(uri)) await unwatch(connection, uri);
    else throw new StepFailure('No earlier step subscribed to it.');
    context.unsubscribedAt = connection.recording.length;
    return outcome ?? { subject: {}, frame: connection.recording.length - 1 };
  },
  call: (step, context) =>
    request(context, step, 'tools/call', { name: step.call, arguments: step.args ?? {} }, callSubject),
  prompt: (step, context) =>
    request(context, step, 'prompts/get', { name: step.prompt, arguments: asTexts(step.args) }, promptSubject),
  async send(step, context) {
    if (!step.send.startsWith('notifications/')) return request(context, step, step.send, step.params);
    const { frame, delivered } = context.connection.notify(step.send, withMeta(step.params, step, context));
    await delivered;
    return { subject: {}, frame };
  },
  async await(step, context) {
    // As for a request, 0 lifts the limit.
    const ms = (millisecondsOf(step.timeout) ?? AWAIT_MS) || Number.POSITIVE_INFINITY;
    const arrival = await claim(context, step.await, step, ms);
    if (arrival) return { subject: plainSubject(context.inbox.paramsOf(arrival)), frame: arrival.frame };
    checkStillOpen(context);
    throw noneCame(context, step, ms);
  },
  async awaitNone(step, context) {
    const ms = millisecondsOf(step.timeout) ?? AWAIT_NONE_MS;
    const arrival = await claim(context, step.awaitNone, step, ms, context.unsubscribedAt);
    if (arrival) {
      const unwanted = { path: ['params'], place: [], expected: undefined, actual: context.inbox.paramsOf(arrival) };
      throw new StepFailure('One came.', { frame: arrival.frame, details: describeMismatches([unwanted], context) });
    }
    checkStillOpen(context);
    return { subject: {}, frame: context.connection.recording.length - 1 };
  },
};
