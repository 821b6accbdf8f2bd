import type { InputOf } from '#core/contract/call.ts';
import type { requestCalls } from '#core/contract/requests.ts';
import { useQuery } from '#renderer/app/engine.ts';
import { useCanSend } from '#renderer/app/tabs.ts';
import type { Suggestion } from '#renderer/ui/suggest-input.tsx';

/** The server's suggestions for an argument. Pass `wanted` only while its field has the focus. */
export function useCompletions(question: InputOf<typeof requestCalls.complete>, wanted: boolean): Suggestion[] {
  const canSend = useCanSend(question.tab);
  const { data } = useQuery('complete', wanted && canSend ? question : undefined);
  return [...new Set(data?.values)].map((value) => ({ value }));
}
