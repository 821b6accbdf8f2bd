import { arrayAt, at, type JsonObject } from '#core/base/json/value.ts';
import { FLAG } from '#core/protocol/frame.ts';
import { requestOf } from './operations/index.ts';
import type { ServerSession } from './server-session.ts';

export interface Completions {
  values: string[];
  more: boolean;
}

/** The most that a server may send. */
const MOST_VALUES = 100;

export interface CompletionQuestion {
  ref: JsonObject;
  name: string;
  value: string;
  /** The arguments that are filled in already. */
  others: Record<string, string>;
}

/** The server's suggestions for an argument; none when it offers no completion. */
export async function suggestionsFor(
  session: ServerSession,
  { ref, name, value, others }: CompletionQuestion,
): Promise<Completions> {
  const { revision = '', capabilities, state } = session.connection.run;
  // 2024-11-05 has the method but no capability for it, so there it can only be tried.
  const undeclarable = revision === '2024-11-05';
  if (state !== 'ready' || (!capabilities?.completions && !undeclarable)) return { values: [], more: false };
  const context = revision >= '2025-06-18' && Object.keys(others).length > 0 ? { arguments: others } : undefined;
  const params = { ref, argument: { name, value }, context };
  const { message } = await session.perform(requestOf('completion/complete', params), {
    flags: undeclarable ? FLAG.probe : 0,
  });
  const completion = at(message, 'result', 'completion');
  const values = (arrayAt(completion, 'values') ?? []).filter((each) => typeof each === 'string');
  return {
    values: values.slice(0, MOST_VALUES),
    more: values.length > MOST_VALUES || at(completion, 'hasMore') === true,
  };
}
