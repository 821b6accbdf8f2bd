import { skipSpace } from '#core/base/json/scan.ts';
import { isObject, type JsonObject, type JsonPath } from '#core/base/json/value.ts';
import { toText, withoutBom } from '#core/base/utf8.ts';
import { readEvent } from './events.ts';
import { FLAG, type Frame, type Kind } from './frame.ts';
import { isSuccess, parseHead } from './http-head.ts';
import { kindOf, parsePayload } from './message.ts';
import type { HttpStream, Seen } from './parsed-frame.ts';
import type { Run } from './run.ts';
import { parseSseEvent } from './sse-event.ts';

const NONE = [] as const;
const MESSAGE_KINDS = new Set<Kind>(['request', 'notification', 'result', 'error']);

function takeValue(seen: Seen, value: unknown): void {
  seen.value = value;
  seen.kind = kindOf(value);
  seen.message = MESSAGE_KINDS.has(seen.kind) ? (value as JsonObject) : undefined;
  seen.method = seen.kind === 'request' || seen.kind === 'notification' ? (seen.message?.method as string) : undefined;
}

function classifyPayload(seen: Seen): void {
  const { frame, payload, stream } = seen;
  if (skipSpace(payload, 0) === payload.length) {
    seen.kind = frame.channel === 'sse' ? 'data' : 'blank';
    return;
  }
  const { value, problem } =
    frame.flags & FLAG.truncated ? { value: undefined, problem: 'it is too large' } : parsePayload(payload);
  seen.problem = problem;
  // An event that the stream cut short is never dispatched, as the HTML standard has it.
  const undelivered = frame.channel === 'sse' && (frame.flags & FLAG.unterminated || seen.sse?.event === 'endpoint');
  if (frame.flags & FLAG.aside || undelivered) {
    seen.kind = 'data';
    seen.value = value;
    return;
  }
  if (problem) seen.kind = 'junk';
  else takeValue(seen, value);
  if (frame.channel !== 'body' || frame.direction !== 'in' || seen.kind === 'batch') return;
  // Only a successful reply to a request has to be a message. Elsewhere a body may be any page.
  const messageDue =
    isSuccess(stream?.response?.status) && stream?.exchanges.length && seen.run.target.transport !== 'sse';
  if (!messageDue && !(isObject(value) && 'jsonrpc' in value && seen.message)) {
    Object.assign(seen, { kind: 'data', message: undefined, method: undefined });
  }
}

/** Parses a frame, once. What depends on earlier frames is left for the model to fill in. */
export function classify(frame: Frame, index: number, run: Run, stream: HttpStream | undefined): Seen {
  const seen: Seen = {
    index,
    frame,
    kind: 'data',
    payload: frame.bytes,
    value: undefined,
    message: undefined,
    path: NONE,
    problem: undefined,
    method: undefined,
    event: undefined,
    head: undefined,
    sse: undefined,
    stream,
    run,
    exchange: undefined,
    pairing: undefined,
    settled: NONE,
  };
  switch (frame.channel) {
    case 'stderr':
      seen.kind = 'stderr';
      break;
    case 'head':
      seen.kind = 'head';
      seen.head = parseHead(toText(frame.bytes));
      break;
    case 'event':
      seen.kind = 'event';
      seen.value = parsePayload(frame.bytes).value;
      seen.event = readEvent(seen.value);
      break;
    case 'sse':
      seen.sse = parseSseEvent(frame.bytes);
      seen.payload = withoutBom(seen.sse.data ?? frame.bytes.subarray(0, 0));
      classifyPayload(seen);
      break;
    default:
      seen.payload = withoutBom(frame.bytes);
      classifyPayload(seen);
  }
  return seen;
}

/** One message of a batch. */
export function batchPart(batch: Seen, value: unknown, path: JsonPath): Seen {
  const part: Seen = { ...batch, path, exchange: undefined, settled: NONE };
  takeValue(part, value);
  if (part.kind === 'batch') part.kind = 'invalid';
  return part;
}
