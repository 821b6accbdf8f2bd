import type { Desktop } from '#electron/contract/desktop.ts';
import { toast } from '#renderer/ui/toast.ts';

declare global {
  interface Window {
    desktop: Desktop;
    requestEnginePort(): void;
  }
}

export const { desktop } = window;

export async function copy(text: string, what = 'Copied'): Promise<void> {
  await desktop.copy(text);
  toast(what);
}
