import type { ReactNode } from 'react';

export function PromptPanel(_props: { tab: number; name: string; entry: unknown }): ReactNode {
  return null;
}
