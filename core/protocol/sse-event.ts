import { COLON } from '#core/base/json/scan.ts';
import { toText, withoutBom } from '#core/base/utf8.ts';

export interface SseEvent {
  event?: string;
  id?: string;
  retry?: number;
  data?: Uint8Array;
}

export const LF = 0x0a;
export const CR = 0x0d;
const SPACE = 0x20;
const LONGEST_FIELD_NAME = 5;

export function indexOrEnd(bytes: Uint8Array, byte: number, from: number): number {
  const found = bytes.indexOf(byte, from);
  return found < 0 ? bytes.length : found;
}

function joinLines(lines: Uint8Array[]): Uint8Array | undefined {
  if (lines.length < 2) return lines[0];
  const joined = new Uint8Array(lines.reduce((size, line) => size + line.length + 1, -1)).fill(LF);
  let at = 0;
  for (const line of lines) {
    joined.set(line, at);
    at += line.length + 1;
  }
  return joined;
}

/** Reads the fields of one event as the HTML standard does, without decoding its data. */
export function parseSseEvent(recorded: Uint8Array): SseEvent {
  const bytes = withoutBom(recorded);
  const parsed: SseEvent = {};
  const data: Uint8Array[] = [];
  let cr = -1;
  let lf = -1;
  for (let start = 0; start < bytes.length; ) {
    if (cr < start) cr = indexOrEnd(bytes, CR, start);
    if (lf < start) lf = indexOrEnd(bytes, LF, start);
    const end = Math.min(cr, lf);
    let name = '';
    let at = start;
    while (at < end && bytes[at] !== COLON && name.length <= LONGEST_FIELD_NAME) {
      name += String.fromCharCode(bytes[at++] as number);
    }
    start = end + 1;
    if (name === '') continue;
    const value = bytes.subarray(Math.min(end, bytes[at + 1] === SPACE ? at + 2 : at + 1), end);
    if (name === 'data') data.push(value);
    else if (name === 'event') parsed.event = toText(value);
    else if (name === 'id' && !value.includes(0)) parsed.id = toText(value);
    else if (name === 'retry' && /^\d+$/.test(toText(value))) parsed.retry = Number(toText(value));
  }
  parsed.data = joinLines(data);
  return parsed;
}
