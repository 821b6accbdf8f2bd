import type { ReactElement, ReactNode } from 'react';
import { Button } from './button.tsx';

export interface SegmentedProps<Value extends string> {
  label: string;
  options: readonly { value: Value; label: ReactNode; title?: string }[];
  value: Value | undefined;
  onChange(value: Value): void;
}

/** A row of buttons of which one is pressed. */
export function Segmented<Value extends string>({
  label,
  options,
  value,
  onChange,
}: SegmentedProps<Value>): ReactElement {
  return (
    <fieldset className="segmented" aria-label={label}>
      {options.map((option) => (
        <Button
          key={option.value}
          variant="quiet"
          title={option.title}
          aria-pressed={option.value === value}
          onClick={() => onChange(option.value)}
        >
          {option.label}
        </Button>
      ))}
    </fieldset>
  );
}
