import type { ErrorRow } from '#core/contract/feeds.ts';
import { sourceAt } from '#core/json/scan.ts';
import { arrayAt, at, numberAt, stringAt } from '#core/json/value.ts';
import { nameOfLoss } from '#core/protocol/causes.ts';
import { explainError } from '#core/protocol/error-codes.ts';
import type { Failure } from '#core/protocol/model.ts';
import { excerpt, oneLine } from '#core/text/display.ts';
import { toText } from '#core/text/utf8.ts';
import type { Trace } from './trace.ts';

const LONGEST_TEXT = 1000;

/** What went wrong, with the code as sent and what it means in the revision. */
export function describeFailure(trace: Trace, { frame, exchange }: Failure): Omit<ErrorRow, 'frame' | 'time'> {
  const request = exchange && oneLine(`${exchange.method} ${exchange.subject ?? ''}`.trim());
  if (exchange?.state === 'lost')
    return { kind: 'lost', name: nameOfLoss(exchange), request, text: exchange.cause ?? '' };
  const path = exchange?.responsePath ?? [];
  const message = at(trace.message(frame), ...path);
  if (exchange?.toolError) {
    const text =
      arrayAt(message, 'result', 'content')
        ?.map((block) => stringAt(block, 'text'))
        .find(Boolean) ?? '';
    const meaning = 'The call reached the tool, which reports with isError that it failed. This is no JSON-RPC error.';
    return { kind: 'tool', name: 'Tool error', meaning, request, text: excerpt(text, LONGEST_TEXT) };
  }
  const run = exchange?.run ?? trace.model.runOf(frame);
  const error = at(message, 'error');
  if (error === undefined) return { kind: 'connection', name: 'Connection failed', text: run.failure?.cause ?? '' };
  const code = sourceAt(trace.payload(frame), [...path, 'error', 'code']);
  return {
    kind: 'rpc',
    code: code && oneLine(toText(code.subarray(0, 200)), 40),
    ...explainError(numberAt(error, 'code'), exchange?.method, run.revision),
    request,
    text: excerpt(stringAt(error, 'message') ?? JSON.stringify(error), LONGEST_TEXT),
  };
}
