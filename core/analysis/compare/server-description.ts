import type { ListPages } from '#core/protocol/catalogue.ts';
import type { ListName } from '#core/protocol/lists.ts';
import type { Run } from '#core/protocol/run.ts';
import { TraceFileError } from '#core/trace/format.ts';
import type { Trace } from '#core/trace/trace.ts';

/** What a server said of itself on one connection. */
export interface ServerDescription {
  trace: Trace;
  run: Run;
  lists: Partial<Record<ListName, ListPages>>;
}

/** `latest` is the last connection with a handshake or a list; `earlier`, the last before it with a list. */
export function descriptionsIn(trace: Trace): { latest?: ServerDescription; earlier?: ServerDescription } {
  const { runs, catalogue } = trace.model;
  const described = runs.filter((run) => run.greetingFrame !== undefined || catalogue.byRun.has(run));
  const describe = (run: Run | undefined) => run && { trace, run, lists: catalogue.byRun.get(run) ?? {} };
  const latest = describe(described.pop());
  return { latest, earlier: describe(described.findLast((run) => catalogue.byRun.has(run))) };
}

export function latestIn(trace: Trace, path: string): ServerDescription {
  const { latest } = descriptionsIn(trace);
  if (!latest) throw new TraceFileError(`${path} holds no handshake and no list, so there is nothing to compare.`);
  return latest;
}
