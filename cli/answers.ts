import type { Answerer } from '#core/client/inputs/answerer.ts';
import { CODE } from '#core/protocol/error-codes.ts';
import { methodOf } from '#core/protocol/methods.ts';
import type { ServerSession } from '#core/session/server-session.ts';
import { isInteractive, tell } from './output.ts';
import type { TargetOptions } from './target.ts';

const onTerminal: Answerer = {
  kinds: ['form', 'url', 'sampling'],
  interactive: true,
  answer: async (question) => (await import('./terminal-answers.ts')).askOnTerminal(question),
};

const ADVICE = 'To answer what a server asks, run on a terminal or give --answers FILE. For roots, give --root PATH.';

/** Undefined with neither a terminal nor a file, so that the client declares no way to answer. */
export async function answererFor({ answers }: TargetOptions): Promise<Answerer | undefined> {
  if (answers !== undefined) return (await import('./answers-file.ts')).answererFromFile(answers);
  return isInteractive() ? onTerminal : undefined;
}

export function adviseOnAnswers({ trace: { model } }: ServerSession): void {
  const stop = model.observe(({ event, exchange, kind, method }) => {
    const isLeftUnanswered = event?.type === 'give-up' && model.exchangeOf(event.request)?.interim;
    const isRefused = exchange?.code === CODE.missingCapability || exchange?.code === CODE.urlElicitationRequired;
    const isAsked = kind === 'request' && (methodOf(method).capability ?? 'roots') !== 'roots';
    if (!(isLeftUnanswered || isRefused || isAsked)) return;
    stop();
    tell(ADVICE, 'dim');
  });
}
