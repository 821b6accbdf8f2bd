import { oneLine } from '#core/base/display.ts';
import type { Reply } from '#core/client/reply.ts';
import type { Exchange } from '#core/protocol/exchange.ts';
import { isSuccess } from '#core/protocol/http-head.ts';

/** A check cannot be made. The message says why. */
export class Unchecked extends Error {}

/** How a request of the audit ended. */
export interface Answer {
  exchange: Exchange;
  ok: boolean;
  /** No JSON-RPC reply and no HTTP refusal came. */
  silent: boolean;
  result: unknown;
  error: unknown;
  code: number | undefined;
  status: number | undefined;
  /** The reply, or else the request. */
  frame: number;
  /** Goes on from "got": `a result`, `error -32603 (Oops)`. */
  got: string;
}

/** These come from a sign-in, a rate limit or a gateway, and say nothing of how the server treats the request. */
export const isTurnedAway = (status: number | undefined): boolean =>
  [401, 403, 429, 502, 503, 504].includes(status ?? 0);

/** The first line, or more where that is only the start of pretty-printed JSON. The cause has its line feeds escaped. */
function openingOf(cause: string): string {
  const lines = cause.split(/(?:\n|\\n) */);
  return /^[[{]?$/.test(lines[0] as string) ? lines.join(' ') : (lines[0] as string);
}

export function answerOf({ exchange, message }: Reply, redact: (text: string) => string): Answer {
  const { state, code, status, response, request, cause = '' } = exchange;
  const httpRefusal = status !== undefined && !isSuccess(status);
  const why = oneLine(openingOf(redact(cause)), 160).replace(/\.$/, '');
  const silence = /^No reply or progress for (\S+ m?s)/.exec(cause)?.[1];
  let got = `no ${httpRefusal ? 'JSON-RPC ' : ''}reply ${silence ? `in ${silence}` : `(${why})`}`;
  if (state === 'ok') got = 'a result';
  else if (state === 'error') got = `error ${code ?? 'without a code'} (${why})`;
  return {
    ...{ exchange, code, status, got },
    ok: state === 'ok',
    silent: state !== 'ok' && state !== 'error' && !httpRefusal,
    result: message?.result,
    error: message?.error,
    frame: response < 0 ? request : response,
  };
}

/** Stops the check when the server said nothing that could be judged. */
export function answered(answer: Answer): Answer {
  if (answer.silent || isTurnedAway(answer.status)) throw new Unchecked(`${answer.exchange.method} got ${answer.got}`);
  return answer;
}

/** `got`, with the HTTP status. */
export const gotOverHttp = ({ got, status, exchange }: Answer): string =>
  exchange.response < 0 ? got : `HTTP ${status} with ${got}`;
