import type { Grouping, TraceRow } from '#core/contract/trace.ts';
import { sourceAt } from '#core/json/scan.ts';
import type { Exchange } from '#core/protocol/exchange.ts';
import { FLAG } from '#core/protocol/frame.ts';
import { parsePayload } from '#core/protocol/message.ts';
import type { Findings } from '#core/rules/findings.ts';
import { isAtLeast } from '#core/rules/rule.ts';
import { oneLine } from '#core/text/display.ts';
import { toText } from '#core/text/utf8.ts';
import { describeEvent } from './describe-event.ts';
import { describeNotification } from './describe-notification.ts';
import type { Folding } from './folding.ts';
import { isFault, latencyOf } from './outcome.ts';
import { Recording } from './recording.ts';
import type { Trace } from './trace.ts';

/** What rows are made from. */
export interface RowSource {
  trace: Trace;
  folding: Folding;
  findings?: Findings;
}

type Outcome = Pick<TraceRow, 'status' | 'tone'>;
type Words = Pick<TraceRow, 'label' | 'text'> & Partial<Outcome>;

const LONGEST_TEXT = 500;
/** A larger frame is not parsed for the sake of one row. */
const LARGEST_PARSED = 256 * 1024;

const line = (text: string | undefined): string => oneLine(text ?? '', LONGEST_TEXT);

/** For text from the model of a live trace, which holds what was sent, credentials and all. */
export const masked = (trace: Trace, text: string): string =>
  trace instanceof Recording ? trace.redactor.redactText(text) : text;

function progressOf({ progress }: Exchange): string {
  if (!progress) return 'pending';
  return progress.total ? `${Math.floor((100 * progress.progress) / progress.total)}%` : `at ${progress.progress}`;
}

function errorCode({ trace }: RowSource, { code, response, responsePath }: Exchange): string {
  if (Number.isSafeInteger(code)) return String(code);
  const sent = sourceAt(trace.payload(response), [...responsePath, 'error', 'code']);
  return sent ? oneLine(toText(sent.subarray(0, 100)), 20) : 'error';
}

function outcomeOf(source: RowSource, exchange: Exchange): Outcome {
  const { state, status, flags } = exchange;
  const http = status !== undefined && status >= 300 ? `HTTP ${status}` : undefined;
  const tone = flags & FLAG.probe ? undefined : 'error';
  switch (state) {
    case 'pending':
      return { status: exchange.method === 'subscriptions/listen' ? 'open' : progressOf(exchange), tone: 'pending' };
    case 'ok':
      if (exchange.toolError) return { status: 'isError', tone };
      return exchange.interim ? { status: 'needs input' } : { status: 'ok', tone: 'ok' };
    case 'error':
      return { status: errorCode(source, exchange), tone };
    case 'lost':
      return { status: http ?? (exchange.response < 0 ? 'no reply' : 'wrong id'), tone };
    default:
      return { status: http ?? state };
  }
}

/** For what was sent over HTTP and awaits no JSON-RPC reply. */
function httpOutcome(source: RowSource, frame: number): Outcome | undefined {
  const http = source.folding.httpOf(frame);
  const status = source.folding.statusOf(frame);
  if (!http || status === undefined) return undefined;
  return { status: `HTTP ${status}`, tone: isFault(source, http.responseHead) ? 'error' : undefined };
}

function wordsOf(source: RowSource, frame: number): Words {
  const { trace } = source;
  const { frames } = trace.model;
  const kind = frames.kind(frame);
  const method = frames.methods.get(frame);
  const subject = line(masked(trace, frames.subjects.get(frame) ?? ''));
  const start = (): string => toText(trace.stored(frame, LONGEST_TEXT * 4));
  const isSmall = frames.sizes.get(frame) <= LARGEST_PARSED;
  switch (kind) {
    case 'request':
      return { label: line(method), text: subject };
    case 'notification': {
      const label = line(method?.replace(/^notifications\//, ''));
      if (!isSmall || frames.flags.get(frame) & FLAG.redacted) return { label, text: subject };
      const said = describeNotification(trace, frame);
      return {
        label,
        text: masked(trace, said.text),
        status: method === 'notifications/message' ? said.label : '',
        tone: said.tone,
      };
    }
    case 'result':
    case 'error':
      if (trace.model.exchangeOf(frame)?.response === frame) return { label: line(method), text: subject };
      return { label: kind, text: line(start()), status: method ? 'duplicate' : 'unpaired', tone: 'error' };
    case 'event': {
      const { label, text, failed } = describeEvent(trace, frame, parsePayload(trace.stored(frame)).value);
      return {
        label: line(label),
        text: line(text.replaceAll('\n', ' ')),
        ...(failed && { status: 'failed', tone: 'error' }),
      };
    }
    case 'head': {
      const [first = '', ...rest] = (start().split('\r\n', 1)[0] as string).split(' ');
      return { label: line(first), text: line(rest.join(' ').replace(/ HTTP\/[\d.]+$/, '')) };
    }
    case 'junk':
      return { label: '', text: line(start()), status: 'not JSON', tone: 'error' };
    case 'invalid':
      return { label: '', text: line(start()), status: 'no message', tone: 'error' };
    case 'blank':
      return { label: 'blank line', text: line(start()) };
    default:
      return { label: kind === 'data' ? frames.channel(frame) : kind, text: line(start().trimEnd()) };
  }
}

function severestOf(findings: Findings, frames: number[]): TraceRow['level'] {
  const levels = frames.flatMap((frame) => findings.levelOfFrame(frame) ?? []);
  return levels.find((level) => levels.every((other) => isAtLeast(level, other)));
}

/** One line on a frame, and on its reply when they are paired. */
export function describeRow(source: RowSource, frame: number, grouping: Grouping): TraceRow {
  const { trace, folding, findings } = source;
  const { frames } = trace.model;
  const exchange = trace.model.exchangeOf(frame);
  const paired = grouping === 'paired';
  const reply = paired ? folding.replyOf(frame) : -1;
  const http = folding.httpOf(frame);
  const words = wordsOf(source, frame);
  const method = frames.methods.get(frame);

  let outcome: Outcome | undefined;
  let ms: number | undefined;
  if (exchange?.response === frame || (exchange?.request === frame && (paired || exchange.response < 0))) {
    outcome = outcomeOf(source, exchange);
    ms = latencyOf(trace.model, exchange);
    if (exchange.flags & FLAG.probe && outcome.tone === undefined) words.text = `${words.text} (probe)`.trim();
  } else if (frame === http?.responseHead || (frame === http?.lead && exchange?.request !== frame)) {
    outcome = httpOutcome(source, frame);
    if (http && reply >= 0) ms = frames.times.get(http.responseHead) - frames.times.get(frame);
  }

  const parts = paired && http?.lead === frame ? [frame, reply, http.head, http.responseHead] : [frame, reply];
  return {
    frame,
    reply,
    request: exchange?.request ?? -1,
    time: frames.times.get(frame),
    direction: frames.direction(frame),
    channel: frames.channel(frame),
    kind: frames.kind(frame),
    method,
    uri: method?.includes('resources/') ? frames.subjects.get(frame) : undefined,
    label: words.label,
    text: words.text,
    status: words.status || outcome?.status || '',
    tone: words.status ? words.tone : (outcome?.tone ?? words.tone),
    ms,
    size: frames.sizes.get(reply >= 0 && frames.kind(reply) !== 'head' ? reply : frame),
    level: findings && severestOf(findings, parts),
  };
}
