import { type Listing, type ListName, listOfMethod } from '#core/protocol/catalogue.ts';
import type { ParsedFrame } from '#core/protocol/parsed-frame.ts';
import type { Run } from '#core/protocol/run.ts';
import type { Trace } from '#core/trace/trace.ts';

/** Where a list lies in the trace. Its entries are read again when they are compared. */
type Listed = Pick<Listing, 'pages' | 'state' | 'problem'>;

/** What a server offered on one connection. */
export interface ServerDescription {
  trace: Trace;
  run: Run;
  lists: Partial<Record<ListName, Listed>>;
}

/** The catalogue holds only the newest lists. This remembers those of each connection. */
export class Offers {
  readonly #trace: Trace;
  readonly #byRun = new Map<Run, ServerDescription>();

  /** Before the trace has any frame. */
  constructor(trace: Trace) {
    this.#trace = trace;
    trace.model.observe((parsed) => this.#observe(parsed));
  }

  of(run: Run): ServerDescription | undefined {
    return this.#byRun.get(run);
  }

  /** Of the last connection on which the server said anything of itself. */
  get latest(): ServerDescription | undefined {
    return [...this.#byRun.values()].at(-1);
  }

  get earlier(): ServerDescription | undefined {
    return [...this.#byRun.values()].findLast((offer) => offer !== this.latest && Object.keys(offer.lists).length > 0);
  }

  #begin(run: Run): ServerDescription {
    const offer = this.#byRun.get(run) ?? { trace: this.#trace, run, lists: {} };
    this.#byRun.set(run, offer);
    return offer;
  }

  #observe({ index, run, settled }: ParsedFrame): void {
    if (index === run.greetingFrame) this.#begin(run);
    for (const exchange of settled) {
      const name = exchange.direction === 'out' ? listOfMethod(exchange.method) : undefined;
      const walk = name && this.#trace.model.catalogue.lists[name].latest;
      if (!walk || (walk.pages.at(-1)?.frame !== index && walk.problem?.frame !== index)) continue;
      const { lists } = this.#begin(exchange.run);
      const { pages, state, problem } = walk;
      if (state === 'complete' || lists[name]?.state !== 'complete') lists[name] = { pages, state, problem };
    }
  }
}
