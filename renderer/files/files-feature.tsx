import type { ReactNode } from 'react';

export function FilesFeature(_props: { tab: number | undefined }): ReactNode {
  return null;
}
