import type { ReactNode } from 'react';

export function ConsoleFeature(_props: { tab: number }): ReactNode {
  return null;
}
