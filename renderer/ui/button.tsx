import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactElement } from 'react';
import { attempt } from './toast.ts';

export interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'default' | 'primary' | 'quiet' | 'link';
  icon?: LucideIcon;
  /** For a button that is only an icon: its accessible name and tooltip. */
  label?: string;
  /** A failure is shown as a toast. */
  onClick?(): unknown;
}

export function Button(props: ButtonProps): ReactElement {
  const { variant = 'default', icon: Icon, label, className = '', onClick, children, ...rest } = props;
  return (
    <button
      type="button"
      className={`button ${children === undefined ? 'quiet icon' : variant} ${className}`}
      aria-label={label}
      title={label}
      onClick={onClick && (() => attempt(onClick))}
      {...rest}
    >
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}
