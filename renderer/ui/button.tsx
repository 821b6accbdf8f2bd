import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactElement } from 'react';

export interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'default' | 'primary' | 'quiet' | 'link';
  icon?: LucideIcon;
  /** For a button that is only an icon: its accessible name and tooltip. */
  label?: string;
}

export function Button({ variant, icon: Icon, label, className = '', children, ...rest }: ButtonProps): ReactElement {
  const look = children === undefined ? 'quiet icon' : (variant ?? 'default');
  return (
    <button type="button" className={`button ${look} ${className}`} aria-label={label} title={label} {...rest}>
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}
