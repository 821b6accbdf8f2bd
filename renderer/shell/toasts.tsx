import type { ReactElement } from 'react';
import { Notice } from '#renderer/ui/notice.tsx';
import { dismiss, useToasts } from '#renderer/ui/toast.ts';

export function Toasts(): ReactElement | null {
  const { toasts } = useToasts();
  if (toasts.length === 0) return null;
  // The key remounts the popover for each toast, which puts it above any dialog that has opened since.
  return (
    <div
      key={toasts.at(-1)?.text}
      className="toasts"
      popover="manual"
      ref={(element) => void element?.togglePopover(true)}
    >
      {toasts.map(({ text, tone }) => (
        <Notice key={text} tone={tone} onDismiss={() => dismiss(text)}>
          {text}
        </Notice>
      ))}
    </div>
  );
}
