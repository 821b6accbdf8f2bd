import type { ReactNode } from 'react';

export function CompareFeature(_props: { tab: number }): ReactNode {
  return null;
}
