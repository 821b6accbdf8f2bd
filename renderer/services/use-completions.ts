import type { InputOf } from '#electron/contract/call.ts';
import type { requestCalls } from '#electron/contract/requests.ts';
import type { Suggestion } from '#renderer/ui/suggest-input.tsx';
import { useQuery } from './engine.ts';
import { useCanSend } from './tabs.ts';

/** The server's suggestions for an argument. Pass `wanted` only while its field has the focus. */
export function useCompletions(question: InputOf<typeof requestCalls.complete>, wanted: boolean): Suggestion[] {
  const canSend = useCanSend(question.tab);
  const { data } = useQuery('complete', wanted && canSend ? question : undefined);
  return [...new Set(data?.values)].map((value) => ({ value }));
}
