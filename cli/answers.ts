import type { Answerer } from '#core/client/inputs/answerer.ts';
import { CODE } from '#core/protocol/error-codes.ts';
import { methodOf } from '#core/protocol/methods.ts';
import type { ServerSession } from '#core/session/server-session.ts';
import { styled, tell } from './output.ts';
import type { TargetOptions } from './target.ts';

const onTerminal: Answerer = {
  kinds: ['form', 'url', 'sampling'],
  interactive: true,
  answer: async (question) => (await import('./terminal-answers.ts')).askOnTerminal(question),
};

const ADVICE = 'To answer what a server asks, run on a terminal or give --answers FILE. For roots, give --root PATH.';

/** With neither a terminal nor a file there is none, so nothing is declared and nothing awaited. */
export async function answererFor({ answers }: TargetOptions): Promise<Answerer | undefined> {
  if (answers !== undefined) return (await import('./answers-file.ts')).answererFromFile(answers);
  return process.stdin.isTTY && process.stderr.isTTY ? onTerminal : undefined;
}

export function adviseOnAnswers({ trace: { model } }: ServerSession): void {
  const stop = model.observe(({ event, exchange, kind, method }) => {
    const isLeftUnanswered = event?.type === 'give-up' && model.exchangeOf(event.request)?.interim;
    const isRefused = exchange?.code === CODE.missingCapability || exchange?.code === CODE.urlElicitationRequired;
    const isAsked = kind === 'request' && (methodOf(method).capability ?? 'roots') !== 'roots';
    if (!(isLeftUnanswered || isRefused || isAsked)) return;
    stop();
    tell(styled('dim', ADVICE, process.stderr));
  });
}
