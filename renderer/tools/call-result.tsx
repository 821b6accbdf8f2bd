import type { ReactNode } from 'react';

export function CallResult(_props: { tab: number; exchange: unknown }): ReactNode {
  return null;
}
