import { create } from 'zustand';
import { messageOf } from '#core/base/display.ts';

export type Tone = 'info' | 'warning' | 'error';

const INFO_MS = 3000;
const MAX_TOASTS = 3;

export const useToasts = create<{ toasts: { text: string; tone: Tone }[] }>(() => ({ toasts: [] }));

export const dismiss = (text: string): void =>
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((each) => each.text !== text) }));

/** An `info` toast disappears by itself; a warning or an error stays until it is dismissed. */
export function toast(text: string, tone: Tone = 'info'): void {
  dismiss(text);
  useToasts.setState(({ toasts }) => ({ toasts: [...toasts, { text, tone }].slice(-MAX_TOASTS) }));
  if (tone === 'info') setTimeout(dismiss, INFO_MS, text);
}

export const dismissToasts = (): void => useToasts.setState({ toasts: [] });

/** Runs what the user asked for, and tells them if it fails. */
export async function attempt(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    toast(messageOf(error).replace(/^Error invoking remote method '\w+': Error: /, ''), 'error');
  }
}
