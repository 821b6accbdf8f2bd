import { CircleX, Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';

export type Tone = 'info' | 'warning' | 'error';

export const TONE_ICONS: Record<Tone, LucideIcon> = { info: Info, warning: TriangleAlert, error: CircleX };

export interface NoticeProps {
  tone?: Tone;
  /** Buttons, after the text. */
  actions?: ReactNode;
  children: ReactNode;
}

/** A band across its parent. */
export function Notice({ tone = 'info', actions, children }: NoticeProps): ReactElement {
  const Icon = TONE_ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === 'error' ? 'alert' : 'status'}>
      <Icon aria-hidden />
      <div className="grow wrap">{children}</div>
      {actions}
    </div>
  );
}

/** Fills a pane that has nothing to show, and says what to do next. */
export function Empty({
  title,
  actions,
  children,
}: {
  title?: string;
  actions?: ReactNode;
  children?: ReactNode;
}): ReactElement {
  return (
    <div className="empty">
      {title && <strong>{title}</strong>}
      {children && <div>{children}</div>}
      {actions}
    </div>
  );
}
