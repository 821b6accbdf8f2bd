import type { ReactNode } from 'react';

export function ToolPanel(_props: { tab: number; name: string; entry: unknown }): ReactNode {
  return null;
}
