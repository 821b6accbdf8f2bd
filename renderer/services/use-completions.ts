import { useState } from 'react';
import { type JsonObject, stringAt } from '#core/base/json/value.ts';
import type { CompletionRef } from '#electron/contract/requests.ts';
import type { SuggestInputProps } from '#renderer/ui/suggest-input.tsx';
import { useQuery } from './engine.ts';
import { useCanSend } from './tabs.ts';

export type CompletionProps = Pick<SuggestInputProps, 'suggestions' | 'onFocus' | 'onBlur'>;

/** The server's suggestions for the argument `name` among `values`. It is asked only while the field has the focus. */
export function useCompletions(tab: number, ref: CompletionRef, name: string, values: JsonObject): CompletionProps {
  const [focused, setFocused] = useState(false);
  const others = Object.entries(values).filter(
    (pair): pair is [string, string] => pair[0] !== name && typeof pair[1] === 'string',
  );
  const question = { tab, ref, name, value: stringAt(values, name) ?? '', others: Object.fromEntries(others) };
  const { data } = useQuery('complete', useCanSend(tab) && focused ? question : undefined);
  const suggestions = [...new Set(data?.values)].map((value) => ({ value }));
  return { suggestions, onFocus: () => setFocused(true), onBlur: () => setFocused(false) };
}
