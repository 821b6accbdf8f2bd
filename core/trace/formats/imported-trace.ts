import { setImmediate as nextTurn } from 'node:timers/promises';
import { counted } from '#core/base/display.ts';
import { indentJson } from '#core/base/json/indent.ts';
import { children, OPEN_ARRAY } from '#core/base/json/scan.ts';
import { isObject, type JsonObject } from '#core/base/json/value.ts';
import { withoutBom } from '#core/base/utf8.ts';
import { FLAG } from '#core/protocol/frame.ts';
import { LineSplitter } from '#core/protocol/framing/line-splitter.ts';
import { kindOf, parsePayload } from '#core/protocol/message.ts';
import { CR } from '#core/protocol/sse-event.ts';
import { Recording } from '../recording.ts';
import { Directions } from './directions.ts';
import { readExportedFrame } from './json-lines.ts';
import { findMessage, isJsonStart, type LogLine, startOf, timeIn } from './log-line.ts';

/** The first line of a pretty-printed message. */
const MULTILINE_START = /^[{[]\s*$/;
const MULTILINE_MIDDLE = /^(?:\s|["}\]]|\{\s*$)/;
const MULTILINE_END = /^[}\]]\s*$/;

/** A trace made of JSON-RPC lines: bare, in a host's log, or as Sonde exports them. */
export class ImportedTrace extends Recording {
  readonly #source: AsyncIterable<Buffer>;
  readonly #size: number;
  readonly #directions = new Directions();
  #read = 0;
  #stopped = false;
  #multiline: Buffer[] = [];
  #firstTime: number | undefined;
  #time = 0;
  #inferred = 0;
  #otherLines = 0;

  constructor(source: AsyncIterable<Buffer>, size: number) {
    super();
    this.#source = source;
    this.#size = size;
  }

  get progress(): number {
    return this.#read / (this.#size || 1);
  }

  get caveat(): string | undefined {
    const remarks = [
      this.full && 'It is too large to be shown whole.',
      this.#inferred > 0 && 'Read from plain lines, so directions are inferred.',
      this.#inferred > 0 && this.#firstTime === undefined && 'The lines have no times.',
      this.#otherLines > 0 && `Server output has the ${counted(this.#otherLines, 'line')} with no whole message.`,
    ];
    return remarks.filter(Boolean).join(' ') || undefined;
  }

  async readOn(): Promise<void> {
    const lines = new LineSplitter((bytes, flags) => {
      const line = withoutBom(bytes.at(-1) === CR ? bytes.subarray(0, -1) : bytes) as Buffer;
      if (!this.#addToMultiline(line)) this.#addLine(line, flags & FLAG.truncated);
    });
    for await (const chunk of this.#source) {
      if (this.#stopped || this.full) return;
      lines.push(chunk);
      this.#read += chunk.length;
      await nextTurn();
    }
    if (this.#stopped) return;
    lines.end();
    this.#endMultiline();
  }

  /** Whether the line was taken as part of a message that spans lines. */
  #addToMultiline(line: Buffer): boolean {
    if (this.#multiline.length === 0 && (line.length > 8 || !MULTILINE_START.test(startOf(line)))) return false;
    const start = startOf(line);
    if (this.#multiline.length > 0 && !MULTILINE_MIDDLE.test(start)) {
      this.#endMultiline();
      return false;
    }
    this.#multiline.push(line);
    if (MULTILINE_END.test(start)) this.#endMultiline();
    return true;
  }

  #endMultiline(): void {
    const lines = this.#multiline;
    if (lines.length === 0) return;
    this.#multiline = [];
    const whole = Buffer.concat(lines);
    if (kindOf(parsePayload(whole).value) === 'invalid') {
      for (const line of lines) this.#addOther(line, 0);
      return;
    }
    // A pretty-printed array is a saved list of messages, not a batch.
    const spans = whole[0] === OPEN_ARRAY ? children(whole, 0) : [{ start: 0, end: whole.length }];
    for (const { start, end } of spans) this.#addLine(Buffer.from(indentJson(whole.subarray(start, end), 0)), 0);
  }

  #addLine(line: Buffer, flags: number): void {
    const value = isJsonStart(line) ? parsePayload(line).value : undefined;
    const exported = readExportedFrame(line, value);
    if (exported) {
      this.append(exported.direction, exported.channel, exported.bytes, exported);
      return;
    }
    const found = kindOf(value) === 'invalid' ? findMessage(line) : { prefix: '', bytes: line, value };
    if (found) this.#addMessage(found);
    else this.#addOther(line, flags);
  }

  #addMessage({ prefix, bytes, value }: LogLine): void {
    const time = this.#timeOf(prefix);
    const messages: JsonObject[] = (Array.isArray(value) ? value : [value]).filter(isObject);
    const [direction = 'in'] = messages.map((message) => this.#directions.of(message, prefix));
    // A host's log holds one session after another, and each counts its ids afresh.
    if (messages[0]?.method === 'initialize' && this.model.run.agreed !== undefined) {
      const { target } = this.model.run;
      const events = [
        { type: 'connect', target, reason: 'restart', tap: true },
        { type: 'step', name: 'spawn', state: 'neutral', detail: 'Not in the log.' },
      ];
      for (const event of events) this.append('local', 'event', Buffer.from(JSON.stringify(event)), { time });
    }
    this.#inferred++;
    this.append(direction, 'stdio', bytes, { time });
  }

  /** The line's author is unknown, so it goes to stderr, where no rule blames the server for it. */
  #addOther(line: Buffer, flags: number): void {
    const start = startOf(line);
    if (start.trim() === '') return;
    this.#otherLines++;
    this.append('in', 'stderr', line, { time: this.#timeOf(start.slice(0, 60)), flags });
  }

  #timeOf(prefix: string): number {
    const stated = prefix === '' ? undefined : timeIn(prefix);
    if (stated === undefined) return this.#time;
    this.#firstTime ??= stated;
    this.startedAt = this.#firstTime;
    this.#time = stated - this.#firstTime;
    return this.#time;
  }

  override close(): void {
    this.#stopped = true;
    super.close();
  }
}
