import type { JsonPath } from '#core/base/json/value.ts';
import { isLive } from '#core/protocol/run.ts';
import type { Trace } from '#core/trace/trace.ts';
import { valueIn } from './subjects.ts';

export interface Arrival {
  method: string;
  frame: number;
  /** Of the message in its frame: empty, but in a batch. */
  path: JsonPath;
}

/** The server's notifications that nothing has waited for yet. Make it before the connection opens. */
export class Inbox {
  readonly #trace: Trace;
  readonly #arrivals: (Arrival | undefined)[] = [];
  readonly #sleepers = new Set<() => void>();

  constructor(trace: Trace) {
    this.#trace = trace;
    trace.model.observe(({ kind, frame, method = '', index, path, event }) => {
      if (kind === 'notification' && frame.direction === 'in') this.#arrivals.push({ method, frame: index, path });
      else if (!event) return;
      for (const wake of this.#sleepers) wake();
    });
  }

  get unclaimed(): Arrival[] {
    return this.#arrivals.filter((arrival) => arrival !== undefined);
  }

  paramsOf({ frame, path }: Arrival): unknown {
    return valueIn(this.#trace, frame, [...path, 'params']) ?? {};
  }

  /** Claims the first that is wanted, whenever it came. Gives none after `ms`, or as soon as the connection ends. */
  async claim(isWanted: (arrival: Arrival) => boolean, ms: number): Promise<Arrival | undefined> {
    const deadline = performance.now() + ms;
    for (let next = 0; ; ) {
      for (; next < this.#arrivals.length; next++) {
        const arrival = this.#arrivals[next];
        if (!arrival || !isWanted(arrival)) continue;
        this.#arrivals[next] = undefined;
        return arrival;
      }
      const left = deadline - performance.now();
      if (left <= 0 || !isLive(this.#trace.model.run)) return undefined;
      await this.#sleep(left);
    }
  }

  #sleep(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#sleepers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, Math.min(ms, 60_000));
      this.#sleepers.add(wake);
    });
  }
}
