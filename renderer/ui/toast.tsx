import { X } from 'lucide-react';
import type { ReactElement } from 'react';
import { create } from 'zustand';
import { messageOf } from '#core/base/display.ts';
import { Button } from './button.tsx';
import { Notice, type Tone } from './notice.tsx';

const INFO_MS = 3000;
const MOST_TOASTS = 3;

const useToasts = create<{ toasts: { text: string; tone: Tone }[] }>(() => ({ toasts: [] }));

const dismiss = (text: string): void =>
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((each) => each.text !== text) }));

/** Information goes by itself; a warning or an error stays until it is dismissed. */
export function toast(text: string, tone: Tone = 'info'): void {
  dismiss(text);
  useToasts.setState(({ toasts }) => ({ toasts: [...toasts, { text, tone }].slice(-MOST_TOASTS) }));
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

export function Toasts(): ReactElement | null {
  const { toasts } = useToasts();
  if (toasts.length === 0) return null;
  // Shown anew for each toast, which puts it above a dialog that has opened since.
  return (
    <div
      key={toasts.at(-1)?.text}
      className="toasts"
      popover="manual"
      ref={(element) => void element?.togglePopover(true)}
    >
      {toasts.map(({ text, tone }) => (
        <Notice key={text} tone={tone} actions={<Button icon={X} label="Dismiss" onClick={() => dismiss(text)} />}>
          {text}
        </Notice>
      ))}
    </div>
  );
}
