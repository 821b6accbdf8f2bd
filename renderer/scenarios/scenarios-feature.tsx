import type { ReactNode } from 'react';

export function ScenariosFeature(_props: { tab: number | undefined }): ReactNode {
  return null;
}
