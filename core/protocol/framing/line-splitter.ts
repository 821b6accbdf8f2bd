import { FLAG } from '../frame.ts';
import { LIMITS } from '../limits.ts';
import { LF } from '../sse-event.ts';
import { type Emit, Pieces, type Splitter } from './pieces.ts';

/** Emits lines without their line feed. Of a line past `limit` it emits the start, as truncated, and skips the rest. */
export class LineSplitter implements Splitter {
  readonly #emit: Emit;
  readonly #limit: number;
  readonly #held = new Pieces();
  #skipping = false;

  constructor(emit: Emit, limit: number = LIMITS.messageBytes) {
    this.#emit = emit;
    this.#limit = limit;
  }

  /** The size of the unfinished line. */
  get waiting(): number {
    return this.#held.size;
  }

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(LF); end >= 0; start = end + 1, end = chunk.indexOf(LF, start)) {
      const piece = chunk.subarray(start, end);
      if (this.#held.size === 0 && !this.#skipping && piece.length <= this.#limit) this.#emit(piece, 0);
      else {
        this.#hold(piece);
        if (!this.#skipping) this.#emit(this.#held.take(), 0);
        this.#skipping = false;
      }
    }
    this.#hold(chunk.subarray(start));
  }

  #hold(piece: Buffer): void {
    if (this.#skipping) return;
    this.#held.add(piece);
    this.#skipping = this.#held.size > this.#limit;
    if (this.#skipping) this.#emit(this.#held.takeStart(), FLAG.truncated);
  }

  end(): void {
    if (this.#held.size > 0) this.#emit(this.#held.take(), FLAG.unterminated);
  }
}
