import { openSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { looksLikeTrace, parseFirstLine, RecordCursor, TraceFileError } from './format.ts';
import { Trace } from './trace.ts';
import { TraceFile } from './trace-file.ts';

const STRETCH_BYTES = 2 ** 20;
const LONGEST_FIRST_LINE = 4096;

/** A trace file opened for reading. It may be cut short, or still be growing. */
export class OpenedTrace extends Trace {
  /** Set when the file goes on with something that is no record. The frames before it stand. */
  damage: string | undefined;
  /** The file ends within a record. */
  torn = false;
  /** How far the file has been read. */
  position = 0;
  #closed = false;

  /** Throws when the file is no trace, or one of a later version. Attach observers, then call `readOn`. */
  constructor(path: string) {
    super(new TraceFile(openSync(path, 'r')), path);
    try {
      this.#readFirstLine();
    } catch (error) {
      this.close();
      throw error;
    }
  }

  #readFirstLine(): void {
    const start = this.file.read(0, LONGEST_FIRST_LINE);
    if (!looksLikeTrace(start)) throw new TraceFileError('This is not a Sonde trace.');
    const end = start.indexOf('\n');
    this.torn = end < 0;
    if (end < 0) return;
    this.startedAt = parseFirstLine(start.subarray(0, end));
    this.position = end + 1;
  }

  /** Takes in the whole frames that the file holds by now, letting other work run between stretches. */
  async readOn(): Promise<void> {
    if (this.position === 0) this.#readFirstLine();
    for (let length = STRETCH_BYTES; this.position > 0 && !this.damage && !this.#closed; await nextTurn()) {
      const stretch = this.file.read(this.position, length);
      const cursor = new RecordCursor(stretch);
      for (let frame = cursor.next(); frame; frame = cursor.next()) {
        this.take(frame, this.position + cursor.bodyStart, frame.bytes.length);
      }
      this.position += cursor.position;
      if (cursor.damaged)
        this.damage = `The trace is damaged at byte ${this.position}. The frames before it are shown.`;
      if (stretch.length < length) {
        this.torn = cursor.position < stretch.length;
        return;
      }
      length = Math.max(STRETCH_BYTES, cursor.needed);
    }
  }

  override close(): void {
    if (!this.#closed) super.close();
    this.#closed = true;
  }
}
