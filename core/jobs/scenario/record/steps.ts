import { oneLine } from '#core/base/display.ts';
import { isMap, mapStrings, parseValue } from '#core/base/json/exact-values.ts';
import { sourceAt } from '#core/base/json/scan.ts';
import { arrayAt, at, type JsonObject, type JsonPath, objectAt, stringAt } from '#core/base/json/value.ts';
import { toText } from '#core/base/utf8.ts';
import { notFoundCode } from '#core/protocol/error-codes.ts';
import type { Exchange } from '#core/protocol/exchange.ts';
import { createdTask } from '#core/protocol/extensions/tasks/tasks.ts';
import { listOfMethod } from '#core/protocol/lists.ts';
import { payloadOf } from '#core/protocol/message.ts';
import { Redactor } from '#core/trace/redactor.ts';
import type { Trace } from '#core/trace/trace.ts';
import { learnCredentials, learnEnvironment } from '../credentials.ts';
import { verbatim } from '../variables.ts';
import { Expectations } from './expectations.ts';
import { placeholdersAsVariables } from './server.ts';

const HANDSHAKE = ['initialize', 'server/discover'];
const UPDATED = 'notifications/resources/updated';
const ANSWER_KINDS = new Map([
  ['elicitation/create', 'elicitation'],
  ['sampling/createMessage', 'sampling'],
]);
/** What Sonde adds to `_meta` by itself. */
const OWN_META = /^(?:progressToken$|io\.modelcontextprotocol\/)/;

function withMembers(value: unknown, keeps: (name: string) => boolean): JsonObject | undefined {
  const kept = Object.entries(isMap(value) ? value : {}).filter(([name]) => keeps(name));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
const nonEmpty = (value: unknown): JsonObject | undefined => withMembers(value, () => true);

/** Turns frames of a trace into the steps that would bring them about again. */
export class StepRecorder {
  readonly steps: JsonObject[] = [];
  /** What was left out, and why. */
  readonly notes = new Set<string>();
  readonly #trace: Trace;
  readonly #redactor = new Redactor();
  readonly #recorded = new Set<Exchange>();
  readonly #nextRounds = new Map<Exchange, Exchange>();

  constructor(trace: Trace, environment: NodeJS.ProcessEnv) {
    this.#trace = trace;
    learnEnvironment(this.#redactor, environment);
    for (const each of trace.model.pairing.exchanges) if (each.continues) this.#nextRounds.set(each.continues, each);
  }

  add(frame: number): void {
    const { model } = this.#trace;
    const exchange = model.exchangeOf(frame);
    const isNotification = model.frames.kind(frame) === 'notification';
    if (isNotification && model.frames.direction(frame) === 'in') this.#addNotification(frame);
    else if (isNotification && exchange?.method === 'subscriptions/listen') this.#addListen(exchange, 'unsubscribe');
    else if (exchange?.direction === 'out') this.#addExchange(exchange);
  }

  /** From the frame as the file holds it, with placeholders for the secrets known then. */
  #valueAt(frame: number, ...path: JsonPath): unknown {
    const source = sourceAt(payloadOf(this.#trace.model.frames.channel(frame), this.#trace.stored(frame)), path);
    const value = source && parseValue(toText(source));
    learnCredentials(this.#redactor, value);
    return value;
  }

  #redact(text: string): string {
    const trace = this.#trace;
    return this.#redactor.redactText(trace.redact(text));
  }

  /** What was sent, as a file must write it to send it again. */
  #asWritten<Value>(value: Value): Value {
    return mapStrings(value, (text) => placeholdersAsVariables(verbatim(this.#redact(text)))) as Value;
  }

  #expectations(frame: number): Expectations {
    const { startedAt, model } = this.#trace;
    return new Expectations(startedAt + model.frames.times.get(frame), (text) => this.#redact(text));
  }

  #addNotification(frame: number): void {
    const method = this.#valueAt(frame, 'method') as string;
    if (method === 'notifications/subscriptions/acknowledged') return;
    const params = this.#valueAt(frame, 'params');
    const uri = method === UPDATED ? stringAt(params, 'uri') : undefined;
    if (
      uri !== undefined &&
      !this.steps.some((step) => 'subscribe' in step && this.#asWritten(uri).startsWith(`${step.subscribe}`))
    )
      this.steps.unshift({ subscribe: this.#asWritten(uri) });
    const expect = this.#expectations(frame).ofMembers(params, ['uri', 'level', 'logger', 'data', 'progress', 'total']);
    this.steps.push({ await: this.#asWritten(method), expect });
  }

  #addListen({ request }: Exchange, action: 'subscribe' | 'unsubscribe'): void {
    const uris = arrayAt(this.#valueAt(request, 'params'), 'notifications', 'resourceSubscriptions') ?? [];
    for (const uri of uris) this.steps.push({ [action]: this.#asWritten(uri) });
  }

  #addExchange(chosen: Exchange): void {
    const rounds = [chosen];
    for (let before = chosen.continues; before; before = before.continues) rounds.unshift(before);
    for (let next = this.#nextRounds.get(chosen); next; next = this.#nextRounds.get(next)) rounds.push(next);
    const [first, last] = [rounds[0], rounds.at(-1)] as [Exchange, Exchange];
    if (this.#recorded.has(first)) return;
    this.#recorded.add(first);
    const { method } = first;
    const sent = this.#valueAt(first.request, 'params');
    if (HANDSHAKE.includes(method)) this.notes.add('The handshake is left out, as every test makes its own.');
    else if (method === 'subscriptions/listen') this.#addListen(first, 'subscribe');
    else if (listOfMethod(method) && at(sent, 'cursor') !== undefined)
      this.notes.add('A list step fetches every page.');
    else if (last.response < 0 || last.interim)
      this.notes.add(`${oneLine(method)} got no final reply, and is left out.`);
    else {
      const answers = this.#answers(rounds);
      const expect = this.#expected(last);
      const params = this.#asWritten(sent);
      const meta = method.endsWith('subscribe')
        ? undefined
        : withMembers(at(params, '_meta'), (name) => !OWN_META.test(name));
      this.steps.push({ ...requestOf(this.#asWritten(method), params), meta, answers, expect });
    }
  }

  #expected({ method, response, responsePath, state, code, run }: Exchange): JsonObject | undefined {
    if (state === 'error') {
      const isNotFound = method === 'resources/read' && code === notFoundCode(run.revision);
      const message = (): unknown =>
        this.#expectations(response).of(this.#valueAt(response, ...responsePath, 'error', 'message') ?? null);
      return { error: isNotFound ? 'not-found' : Number.isSafeInteger(code) ? code : { message: message() } };
    }
    const result = this.#valueAt(response, ...responsePath, 'result');
    const expectations = this.#expectations(response);
    const list = listOfMethod(method);
    if (list) return expectations.ofList(list, result);
    if (method === 'resources/read') return expectations.ofRead(result);
    if (method === 'prompts/get') return expectations.ofPrompt(result);
    if (method === 'completion/complete') return expectations.ofMembers(at(result, 'completion'), ['values']);
    if (method === 'tools/call') return createdTask(result) ? undefined : expectations.ofCall(result);
    const members = method.endsWith('subscribe')
      ? undefined
      : withMembers(result, (name) => !/^(?:_meta|resultType|error)$/.test(name));
    return members && (expectations.of(members) as JsonObject);
  }

  /** Whether they went in later rounds, or in reply to the server's own requests. */
  #answers(rounds: Exchange[]): JsonObject | undefined {
    const given: [method: string | undefined, answer: unknown][] = [];
    for (const round of rounds) {
      const { continues: before, ordinal, end } = round;
      const asked =
        before?.interim && this.#valueAt(before.response, ...before.responsePath, 'result', 'inputRequests');
      for (const [key, request] of Object.entries(asked || {})) {
        given.push([stringAt(request, 'method'), this.#valueAt(round.request, 'params', 'inputResponses', key)]);
      }
      const { exchanges } = this.#trace.model.pairing;
      for (let next = ordinal + 1; (exchanges[next]?.request ?? end) < end; next++) {
        const { direction, method, response, state } = exchanges[next] as Exchange;
        if (direction !== 'in' || response < 0) continue;
        const answer = this.#valueAt(response, state === 'ok' ? 'result' : 'error');
        if (state === 'ok' || method === 'sampling/createMessage')
          given.push([method, state === 'ok' ? answer : { error: answer }]);
      }
    }
    const answers: Record<string, unknown[]> = {};
    for (const [method = '', answer] of given) {
      const kind = ANSWER_KINDS.get(method);
      if (kind) answers[kind] = [...(answers[kind] ?? []), withMembers(answer, (name) => name !== '_meta')];
    }
    return nonEmpty(this.#asWritten(answers));
  }
}

function requestOf(method: string, params: unknown): JsonObject {
  const list = listOfMethod(method);
  const [uri, name] = [stringAt(params, 'uri'), stringAt(params, 'name')];
  const args = nonEmpty(at(params, 'arguments'));
  const ref = stringAt(params, 'ref', 'uri') ?? stringAt(params, 'ref', 'name');
  const argument = objectAt(params, 'argument');
  if (list) return { list };
  if (uri && /^resources\/(?:read|subscribe|unsubscribe)$/.test(method))
    return { [method.split('/')[1] as string]: uri };
  if (name && method === 'tools/call') return { call: name, args };
  if (name && method === 'prompts/get') return { prompt: name, args };
  if (ref && argument && method === 'completion/complete')
    return {
      complete: ref,
      argument: argument.name,
      value: argument.value,
      args: nonEmpty(at(params, 'context', 'arguments')),
    };
  return { send: method, params: withMembers(params, (member) => member !== '_meta') };
}
