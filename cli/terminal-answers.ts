import { createInterface } from 'node:readline';
import { validate } from '#core/analysis/schema/validate.ts';
import { oneLine, visible } from '#core/base/display.ts';
import { stringifyExact } from '#core/base/json/exact.ts';
import { plain } from '#core/base/json/exact-values.ts';
import { readJson } from '#core/base/json/syntax-error.ts';
import { arrayAt, at, objectAt, stringAt } from '#core/base/json/value.ts';
import { type Answer, dismissal, type Question, type QuestionKind } from '#core/client/inputs/answerer.ts';
import { blocksOf, sampledText } from '#core/protocol/inputs.ts';
import { tell } from './output.ts';

const LONGEST_TEXT = 4000;
const MAX_CHOICES = 30;

/** Rejects at the end of the input, and when the question is withdrawn. */
type ReadLine = (prompt: string) => Promise<string>;

const shown = (text: string | undefined): string => visible(text?.slice(0, LONGEST_TEXT) ?? '');
const aside = (text: string): void => tell(oneLine(text, 1000), 'dim');

function choicesOf(field: unknown): string[] {
  const holder = objectAt(field, 'items') ?? field;
  const titled = arrayAt(holder, 'oneOf') ?? arrayAt(holder, 'anyOf');
  return (arrayAt(holder, 'enum') ?? titled?.map((choice) => at(choice, 'const')) ?? []).map(String);
}

function typedValue(line: string, type: unknown): unknown {
  if (line === '""') return '';
  if (type === 'array') return line.split(',').flatMap((item) => item.trim() || []);
  if (type === 'boolean' && /^(?:y|yes|n|no)$/i.test(line)) return /^y/i.test(line);
  return type === 'string' || type === undefined ? line : (readJson(line).value ?? line);
}

async function askField(readLine: ReadLine, name: string, field: unknown, required: boolean): Promise<unknown> {
  const [type, byDefault] = [at(field, 'type'), at(field, 'default') ?? undefined];
  const choices = choicesOf(field).slice(0, MAX_CHOICES).join(', ');
  const about = [stringAt(field, 'title'), stringAt(field, 'description'), choices && `choices: ${choices}`];
  if (about.some(Boolean)) aside(about.filter(Boolean).join('; '));
  const kind = type === 'array' ? 'list, with commas' : (stringAt(field, 'format') ?? stringAt(type) ?? 'text');
  const fallback = byDefault === undefined ? (required ? '' : ', optional') : `, default ${stringifyExact(byDefault)}`;
  for (;;) {
    const line = await readLine(`${oneLine(`${name} (${kind}${fallback})`, 200)}: `);
    if (line === '' && (byDefault !== undefined || !required)) return byDefault;
    const value = typedValue(line, type);
    const problem =
      line === '' ? 'is required' : validate(plain(field), plain(value), { formats: true }).problems[0]?.message;
    if (!problem) return value;
    tell(`This ${problem}.`);
  }
}

async function chooseAction(readLine: ReadLine, prompt: string): Promise<string> {
  for (;;) {
    const line = (await readLine(`${prompt} [a]ccept, [d]ecline or [c]ancel: `)).trim().toLowerCase();
    const action = ['accept', 'decline', 'cancel'].find((each) => line !== '' && each.startsWith(line));
    if (action) return action;
  }
}

async function askForm(readLine: ReadLine, { params }: Question): Promise<Answer> {
  tell('The server asks for input:', 'cyan');
  tell(shown(stringAt(params, 'message')));
  const action = await chooseAction(readLine, 'Answer it?');
  if (action !== 'accept') return { result: { action } };
  const required = arrayAt(params, 'requestedSchema', 'required') ?? [];
  const content: [string, unknown][] = [];
  for (const [name, field] of Object.entries(objectAt(params, 'requestedSchema', 'properties') ?? {}))
    content.push([name, await askField(readLine, name, field, required.includes(name))]);
  return { result: { action, content: Object.fromEntries(content) } };
}

async function askUrl(readLine: ReadLine, { params, precondition }: Question): Promise<Answer> {
  const url = stringAt(params, 'url') ?? '';
  tell(`The server asks you to open a page${URL.canParse(url) ? ` on ${oneLine(new URL(url).host)}` : ''}:`, 'cyan');
  tell(shown(stringAt(params, 'message')));
  tell(oneLine(url, 8000));
  aside(`Sonde does not open it.${precondition ? ' Accepting sends the request again.' : ''}`);
  return { result: { action: await chooseAction(readLine, 'When you have been there,') } };
}

async function askSampling(readLine: ReadLine, { params }: Question): Promise<Answer> {
  tell("The server asks for a model's reply:", 'cyan');
  if (params.systemPrompt !== undefined) tell(`system: ${shown(stringAt(params, 'systemPrompt'))}`);
  for (const message of arrayAt(params, 'messages') ?? []) {
    for (const block of blocksOf(message))
      tell(shown(`${stringAt(message, 'role')}: ${stringAt(block, 'text') ?? `[${stringAt(block, 'type')}]`}`));
  }
  const text = await readLine('Reply, or nothing to reject: ');
  return text === '' ? dismissal('sampling') : { result: sampledText(text) };
}

const ASKERS: Record<QuestionKind, typeof askForm> = { form: askForm, url: askUrl, sampling: askSampling };

async function askNow(question: Question): Promise<Answer> {
  const { kind, signal } = question;
  if (signal.aborted || process.stdin.readableEnded) return dismissal(kind);
  const terminal = createInterface({ input: process.stdin, output: process.stderr, signal });
  // The terminal is in raw mode, so Ctrl+C arrives as a key.
  terminal.on('SIGINT', () => {
    terminal.close();
    process.emit('SIGINT', 'SIGINT');
  });
  const lines = terminal[Symbol.asyncIterator]();
  const readLine: ReadLine = async (prompt) => {
    terminal.setPrompt(prompt);
    terminal.prompt();
    const { done, value } = await lines.next();
    if (done) throw new Error('The input ended.');
    return value;
  };
  try {
    return await ASKERS[kind](readLine, question);
  } catch {
    tell(signal.aborted ? '\nThe server no longer waits for this answer.' : '');
    return dismissal(kind);
  } finally {
    terminal.close();
  }
}

let queue: Promise<unknown> = Promise.resolve();

/** One question at a time, on stderr. Ctrl+D dismisses it. */
export function askOnTerminal(question: Question): Promise<Answer> {
  const answer = queue.then(() => askNow(question));
  queue = answer;
  return answer;
}
