import { isUtf8 } from 'node:buffer';
import { indentJson } from '#core/json/indent.ts';
import { FLAG, type Kind } from '#core/protocol/frame.ts';
import { parsePayload, payloadOf } from '#core/protocol/message.ts';
import type { Trace } from './trace.ts';

const JSON_KINDS = new Set<Kind>(['request', 'notification', 'result', 'error', 'batch', 'event']);
const FLAG_BITS = Object.entries(FLAG);

const isOneBareValue = (bytes: Buffer): boolean =>
  (bytes[0] === 0x7b || bytes[0] === 0x5b) &&
  (bytes.at(-1) as number) > 0x20 &&
  !bytes.includes(0x0a) &&
  !bytes.includes(0x0d);

/**
 * A frame as one line of JSON, without a line feed, from its stored bytes. `message` (or `event`) is the JSON as it was
 * sent. Where that is not all of the frame, byte for byte, `text` is, or `base64` for what is not UTF-8.
 */
export function frameLine(trace: Trace, frame: number, stored: Buffer = trace.stored(frame)): Buffer {
  const { frames } = trace.model;
  const kind = frames.kind(frame);
  const channel = frames.channel(frame);
  const flags = frames.flags.get(frame);
  const payload = payloadOf(channel, stored);
  const isText = isUtf8(stored);
  // A placeholder may have replaced something that was not in a string.
  const isJson = isText && JSON_KINDS.has(kind) && !(flags & FLAG.redacted && parsePayload(payload).problem);
  const isWhole = isJson && channel !== 'sse' && isOneBareValue(stored);
  const facts = JSON.stringify({
    frame,
    time: frames.times.get(frame),
    direction: frames.direction(frame),
    channel,
    kind,
    stream: frames.streams.get(frame) || undefined,
    flags: flags ? FLAG_BITS.filter(([, bit]) => flags & bit).map(([name]) => name) : undefined,
    text: isText && !isWhole ? stored.toString() : undefined,
    base64: isText ? undefined : stored.toString('base64'),
  });
  if (!isJson) return Buffer.from(facts);
  const opening = `${facts.slice(0, -1)},"${kind === 'event' ? 'event' : 'message'}":`;
  return Buffer.concat([Buffer.from(opening), isWhole ? stored : indentJson(payload, 0), Buffer.from('}')]);
}
