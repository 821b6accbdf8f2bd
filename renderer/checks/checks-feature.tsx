import type { ReactNode } from 'react';

export function ChecksFeature(_props: { tab: number }): ReactNode {
  return null;
}
