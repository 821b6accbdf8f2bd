import type { ReactNode } from 'react';

export function InputRequests(_props: { tab: number }): ReactNode {
  return null;
}
