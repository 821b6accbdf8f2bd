import type { Connection } from '#core/client/connection.ts';
import type { Answerer } from '#core/client/inputs/answerer.ts';
import { CODE } from '#core/protocol/error-codes.ts';
import type { ParsedFrame } from '#core/protocol/parsed-frame.ts';
import { complain, styled, tell } from './output.ts';
import type { TargetOptions } from './target.ts';

const onTerminal: Answerer = {
  kinds: ['form', 'url', 'sampling'],
  interactive: true,
  answer: async (question) => (await import('./terminal-answers.ts')).askOnTerminal(question),
};

const ASKS = ['elicitation/create', 'sampling/createMessage'];
const ADVICE = 'To answer what a server asks, run on a terminal or give --answers FILE. For roots, give --root PATH.';

/** Called before the connection opens. With neither a terminal nor a file, nothing is declared and nothing awaited. */
export async function answerInputs(connection: Connection, { answers }: TargetOptions): Promise<void> {
  const { recording } = connection;
  const isAttended = process.stdin.isTTY && process.stderr.isTTY;
  if (answers !== undefined) connection.answerer = await (await import('./answers-file.ts')).answererFromFile(answers);
  else if (isAttended) connection.answerer = onTerminal;

  let mayAdvise = answers === undefined && !isAttended;
  recording.model.observe(({ event, exchange, kind, method }: ParsedFrame) => {
    const isLeftUnanswered = event?.type === 'give-up' && recording.model.exchangeOf(event.request)?.interim;
    if (isLeftUnanswered) complain(recording.redact(event.cause));
    const isRefused = exchange?.code === CODE.missingCapability || exchange?.code === CODE.urlElicitationRequired;
    const isAsked = kind === 'request' && exchange?.direction === 'in' && ASKS.includes(method ?? '');
    if (!mayAdvise || !(isLeftUnanswered || isRefused || isAsked)) return;
    mayAdvise = false;
    tell(styled('dim', ADVICE, process.stderr));
  });
}
