import { dirname, extname, join } from 'node:path';

// No system reports who wrote a file. A file that changes again after each start is taken to be written by the
// server, since restarting for it would loop.

const CODE = /\.(?:[cm]?[jt]sx?|py|go|java|kt|class|jar|rs|rb|cs|dll|php|swift|c|cpp|h|sh|exe)$/i;

/** How soon after the server is ready a change is suspect, and after how many such starts in a row it is ignored. */
const SUSPICION = {
  starting: { withinMs: Number.POSITIVE_INFINITY, starts: 3 },
  data: { withinMs: 10_000, starts: 3 },
  code: { withinMs: 2000, starts: 8 },
};

export interface FileChange {
  path: string;
  /** The settings name this very file, and not a folder that holds it. */
  named: boolean;
  /** Counts the starts of the server. */
  start: number;
  /** Undefined while the server is starting. */
  msSinceReady: number | undefined;
}

export class OwnWrites {
  /** By folder and extension, since a log may have a new name each time. */
  readonly #streaks = new Map<string, { start: number; length: number; lastMs: number }>();

  /** Records a change. True when the server seems to have made it. */
  judge({ path, named, start, msSinceReady }: FileChange): boolean {
    const family = join(dirname(path), `*${extname(path)}`);
    const kind = msSinceReady === undefined ? 'starting' : named || CODE.test(path) ? 'code' : 'data';
    const { withinMs, starts } = SUSPICION[kind];
    const last = this.#streaks.get(family);
    const sameStart = last?.start === start;
    const lastMs = msSinceReady ?? 0;
    // Data that is written steadily stays suspect.
    if (lastMs - (sameStart && kind === 'data' ? last.lastMs : 0) > withinMs) return false;
    const length = sameStart ? last.length : last?.start === start - 1 ? last.length + 1 : 1;
    this.#streaks.set(family, { start, length, lastMs });
    return length >= starts;
  }
}
