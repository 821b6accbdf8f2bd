import { oneLine } from '#core/base/display.ts';
import { parseExact } from '#core/base/json/exact.ts';
import { sourceAt } from '#core/base/json/scan.ts';
import { at, type JsonObject, type JsonPath, objectAt, stringAt } from '#core/base/json/value.ts';
import { toText } from '#core/base/utf8.ts';
import { CODE } from '#core/protocol/error-codes.ts';
import { methodOf } from '#core/protocol/methods.ts';
import type { ParsedFrame } from '#core/protocol/parsed-frame.ts';
import { isModern, type Revision } from '#core/protocol/revisions.ts';
import { isLive } from '#core/protocol/run.ts';
import { clientCapabilities } from '../identity.ts';
import type { Messenger } from '../messenger.ts';
import { type Answer, dismissal, type QuestionKind } from './answerer.ts';

/** Reading digit for digit is slow, and what is larger than this is an image for sampling, not a form. */
const LARGEST_EXACT = 2 ** 20;
export const MOST_QUESTIONS = 50;

/** A value of the server's that is to be sent back or edited, with its digits. `parsed` is it as JSON.parse gave it. */
export function exactly(connection: Messenger, frame: number, path: JsonPath, parsed: unknown): unknown {
  if (typeof parsed !== 'object' && typeof parsed !== 'number') return parsed;
  const source = sourceAt(connection.recording.payload(frame), path);
  try {
    return source && source.length <= LARGEST_EXACT ? parseExact(toText(source)) : parsed;
  } catch {
    // It repeats a key.
    return parsed;
  }
}

/** Runs `work` with a signal that aborts when the connection ends, a frame `ends` it, or the work is done. */
export async function whileWanted<Result>(
  connection: Messenger,
  work: (signal: AbortSignal) => Promise<Result>,
  ends?: (parsed: ParsedFrame) => boolean,
): Promise<Result> {
  const { run } = connection;
  const wanted = new AbortController();
  const isOver = (): boolean => connection.run !== run || !isLive(run);
  const stopObserving = connection.recording.model.observe((parsed) => {
    if (isOver() || ends?.(parsed)) wanted.abort();
  });
  if (isOver()) wanted.abort();
  try {
    return await work(wanted.signal);
  } finally {
    stopObserving();
    wanted.abort();
  }
}

export interface InputRequest {
  method: string | undefined;
  params: unknown;
  frame: number;
  /** Of `params`. */
  path: JsonPath;
  precondition?: boolean;
}

const refusal = (code: number, message: string): Answer => ({ error: { code, message } });

function declared(connection: Messenger): JsonObject | undefined {
  const { run } = connection;
  return isModern(run.revision) ? clientCapabilities(connection, run.revision as Revision) : run.clientCapabilities;
}

/** Answers one request of the server's. Like a host, it refuses what the client did not declare. */
export async function ask(connection: Messenger, request: InputRequest, signal: AbortSignal): Promise<Answer> {
  const { method, frame, path, precondition = false } = request;
  const name = methodOf(method).capability;
  if (!name) return refusal(CODE.methodNotFound, `Method not found: ${oneLine(String(method))}`);
  const capability = objectAt(declared(connection), name);
  if (!capability) return refusal(CODE.methodNotFound, `The client did not declare the ${name} capability`);
  if (name === 'roots') return { result: { roots: connection.config.client?.roots ?? [] } };

  const mode = stringAt(request.params, 'mode') ?? 'form';
  const modes = ['form', 'url'].filter((each) => capability[each] !== undefined);
  if (name === 'elicitation' && !(modes.length > 0 ? modes : ['form']).includes(mode))
    return refusal(CODE.invalidParams, `The client did not declare elicitation in ${oneLine(mode, 40)} mode`);
  const kind = (name === 'sampling' ? name : mode) as QuestionKind;
  if (signal.aborted) return dismissal(kind);

  const params = objectAt(exactly(connection, frame, path, request.params)) ?? {};
  const { answerer } = connection;
  const answer = Promise.resolve(answerer.answer({ kind, params, frame, path, precondition, signal }));
  return answerer.interactive ? connection.pauseTimeouts(answer) : answer;
}

export type Gathered = { inputResponses: JsonObject; cause?: undefined } | { cause: string };

/** Answers, one after another, the `keys` of the `inputRequests` in a result. An error has no way back to the server. */
export async function gather(
  connection: Messenger,
  { result, frame, path }: { result: unknown; frame: number; path: JsonPath },
  keys: string[],
  signal: AbortSignal,
): Promise<Gathered> {
  if (keys.length > MOST_QUESTIONS) return { cause: `The server asks more than ${MOST_QUESTIONS} things at once.` };
  const responses: [string, JsonObject][] = [];
  for (const key of keys) {
    const request = at(result, 'inputRequests', key);
    const method = stringAt(request, 'method');
    const place = [...path, 'inputRequests', key, 'params'];
    const answer = await ask(connection, { method, params: at(request, 'params'), frame, path: place }, signal);
    if (signal.aborted) return { cause: 'The connection ended before the input was given.' };
    if ('error' in answer) {
      const what = oneLine(`"${key}" (${method})`, 200);
      return { cause: `The server asks for ${what}, which was not given. ${answer.error.message}.` };
    }
    responses.push([key, answer.result]);
  }
  return { inputResponses: Object.fromEntries(responses) };
}
