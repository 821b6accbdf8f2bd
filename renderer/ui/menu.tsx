import { type KeyboardEvent, type ReactElement, useId, useState } from 'react';
import { Button, type ButtonProps } from './button.tsx';
import { attempt } from './toast.ts';

export interface MenuItem {
  label: string;
  hint?: string;
  disabled?: boolean;
  run(): unknown;
}

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  event.stopPropagation();
  const items = [...event.currentTarget.querySelectorAll<HTMLElement>('button:enabled')];
  items.at((items.indexOf(document.activeElement as HTMLElement) + step) % items.length)?.focus();
}

export function Menu({ items, ...button }: ButtonProps & { items: MenuItem[] }): ReactElement {
  const id = useId();
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button {...button} popoverTarget={id} aria-haspopup="menu" aria-expanded={open} />
      <div
        id={id}
        popover="auto"
        role="menu"
        className="popover"
        onKeyDown={moveFocus}
        onToggle={({ newState, currentTarget }) => {
          setOpen(newState === 'open');
          if (newState === 'open') currentTarget.querySelector<HTMLElement>('button:enabled')?.focus();
        }}
      >
        {items.map(({ label, hint, disabled, run }) => (
          <button
            key={label}
            type="button"
            role="menuitem"
            className="popover-item"
            disabled={disabled}
            popoverTarget={id}
            popoverTargetAction="hide"
            onClick={() => attempt(run)}
          >
            {label}
            {hint && <span className="dim">{hint}</span>}
          </button>
        ))}
      </div>
    </>
  );
}
