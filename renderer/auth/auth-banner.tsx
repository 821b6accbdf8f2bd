import type { ReactNode } from 'react';

export function AuthBanner(_props: { tab: number }): ReactNode {
  return null;
}
