import { arrayAt, at, type JsonObject } from '#core/base/json/value.ts';
import { FLAG } from '#core/protocol/frame.ts';
import type { Run } from '#core/protocol/run.ts';
import { requestOf } from './operations/index.ts';
import type { ServerSession } from './server-session.ts';

export interface Completions {
  values: string[];
  more: boolean;
}

/** The most that a server may send. */
const MAX_VALUES = 100;

export interface CompletionQuestion {
  ref: JsonObject;
  name: string;
  value: string;
  /** The arguments that are filled in already. */
  others: Record<string, string>;
}

/** Undefined when the server offers no completion. */
export function completionParams(run: Run, question: CompletionQuestion): JsonObject | undefined {
  const { revision = '', capabilities } = run;
  // 2024-11-05 has the method but no capability for it, so there it can only be tried.
  if (!capabilities?.completions && revision !== '2024-11-05') return undefined;
  const { ref, name, value, others } = question;
  const context = revision >= '2025-06-18' && Object.keys(others).length > 0 ? { arguments: others } : undefined;
  return { ref, argument: { name, value }, context };
}

export async function suggestionsFor(session: ServerSession, question: CompletionQuestion): Promise<Completions> {
  const { run } = session.connection;
  const params = run.state === 'ready' && completionParams(run, question);
  if (!params) return { values: [], more: false };
  const flags = run.revision === '2024-11-05' ? FLAG.probe : 0;
  const { message } = await session.perform(requestOf('completion/complete', params), { flags });
  const completion = at(message, 'result', 'completion');
  const values = (arrayAt(completion, 'values') ?? []).filter((each) => typeof each === 'string');
  return {
    values: values.slice(0, MAX_VALUES),
    more: values.length > MAX_VALUES || at(completion, 'hasMore') === true,
  };
}
