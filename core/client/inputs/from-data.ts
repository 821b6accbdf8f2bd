import { at, isObject, type JsonObject, objectAt } from '#core/base/json/value.ts';
import { formDefaults, sampledText } from '#core/protocol/inputs.ts';
import { type Answer, type Answerer, dismissal, type Question } from './answerer.ts';

const ACTIONS = ['accept', 'decline', 'cancel'] as const;
type Action = (typeof ACTIONS)[number];

/** Without `action` it accepts. The form's defaults fill what `content` leaves out. */
export type ElicitationAnswer = Action | { action?: Action; content?: JsonObject };
/** The model's text; members of the whole result; or the error of a refusal. */
export type SamplingAnswer = string | JsonObject;

/** A list is used up in order. A single answer is given to every request. */
export interface Answers {
  elicitation?: ElicitationAnswer | ElicitationAnswer[];
  sampling?: SamplingAnswer | SamplingAnswer[];
}

export const unknownKeyIn = (value: JsonObject, known: string[]): string | undefined =>
  Object.keys(value).find((name) => !known.includes(name));

function elicitationFault(answer: unknown): string | undefined {
  const given = isObject(answer) ? answer : { action: answer };
  const { action = 'accept', content } = given;
  const unknown = unknownKeyIn(given, ['action', 'content']);
  if (unknown) return `has the unknown key "${unknown}"; the form's fields go under "content"`;
  if (!ACTIONS.includes(action as Action)) return 'must have the action accept, decline or cancel';
  if (content !== undefined && action !== 'accept') return 'has "content", which only goes with accept';
  return content === undefined || isObject(content) ? undefined : 'must have an object as "content"';
}

function samplingFault(answer: unknown): string | undefined {
  if (!isObject(answer)) return typeof answer === 'string' ? undefined : 'must be text, or an object';
  const known = answer.error === undefined ? ['role', 'content', 'model', 'stopReason', '_meta'] : ['error'];
  const unknown = unknownKeyIn(answer, known);
  if (unknown) return `has the unknown key "${unknown}"`;
  if (answer.error === undefined) return typeof answer.content === 'object' ? undefined : 'must have a "content" block';
  const isError = Number.isInteger(at(answer.error, 'code')) && typeof at(answer.error, 'message') === 'string';
  return isError ? undefined : 'must have an "error" with an integer code and a message';
}

/** Checks answers that a person wrote down. The error names the one at fault. */
export function parseAnswers(value: unknown): Answers {
  if (!isObject(value)) throw new Error('The answers must be an object with "elicitation", "sampling" or both.');
  const unknown = unknownKeyIn(value, ['elicitation', 'sampling']);
  if (unknown) throw new Error(`"${unknown}" is unknown. The answers go under "elicitation" and "sampling".`);
  for (const [name, given] of Object.entries(value)) {
    for (const [position, answer] of [given].flat().entries()) {
      const fault = name === 'sampling' ? samplingFault(answer) : elicitationFault(answer);
      if (fault) throw new Error(`Answer ${position + 1} under "${name}" ${fault}.`);
    }
  }
  return value;
}

function elicited({ kind, params }: Question, answer: ElicitationAnswer): Answer {
  const { action = 'accept', content } = typeof answer === 'string' ? { action: answer } : answer;
  if (action !== 'accept' || kind === 'url') return { result: { action } };
  return { result: { action, content: { ...formDefaults(params.requestedSchema), ...content } } };
}

function sampled(answer: SamplingAnswer): Answer {
  if (typeof answer === 'string') return { result: sampledText(answer) };
  return objectAt(answer, 'error') ? (answer as Answer) : { result: { ...sampledText(''), ...answer } };
}

/** Opens no URL. A request with no answer left is dismissed, and passed to `onMissing`. */
export function answererFrom(answers: Answers, onMissing?: (question: Question) => void): Answerer {
  const used = { elicitation: 0, sampling: 0 };
  return {
    kinds: [
      ...(answers.elicitation === undefined ? [] : (['form', 'url'] as const)),
      ...(answers.sampling === undefined ? [] : (['sampling'] as const)),
    ],
    interactive: false,
    answer(question) {
      const name = question.kind === 'sampling' ? 'sampling' : 'elicitation';
      const given = answers[name];
      const answer = Array.isArray(given) ? given[used[name]++] : given;
      if (answer !== undefined)
        return name === 'sampling' ? sampled(answer) : elicited(question, answer as ElicitationAnswer);
      onMissing?.(question);
      return dismissal(question.kind, 'No answer to this sampling request was provided');
    },
  };
}
