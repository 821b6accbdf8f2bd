import type { ReactNode } from 'react';

export function TracePane(_props: { tab: number }): ReactNode {
  return null;
}
