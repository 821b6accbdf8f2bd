import { CircleX, Info, type LucideIcon, TriangleAlert, X } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { Button } from './button.tsx';
import type { Tone } from './toast.ts';

export const TONE_ICONS: Record<Tone, LucideIcon> = { info: Info, warning: TriangleAlert, error: CircleX };

interface NoticeProps {
  tone?: Tone;
  /** Buttons, after the text. */
  actions?: ReactNode;
  onDismiss?(): void;
  children: ReactNode;
}

export function Notice({ tone = 'info', actions, onDismiss, children }: NoticeProps): ReactElement {
  const Icon = TONE_ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === 'error' ? 'alert' : 'status'}>
      <Icon aria-hidden />
      <div className="grow wrap">{children}</div>
      {actions}
      {onDismiss && <Button icon={X} label="Dismiss" onClick={onDismiss} />}
    </div>
  );
}

interface EmptyProps {
  title?: string;
  actions?: ReactNode;
  children?: ReactNode;
}

/** Fills a pane that has nothing to show, and says what to do next. */
export function Empty({ title, actions, children }: EmptyProps): ReactElement {
  return (
    <div className="empty">
      {title && <strong>{title}</strong>}
      {children && <div>{children}</div>}
      {actions}
    </div>
  );
}
