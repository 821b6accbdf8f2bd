import type { ReactElement, ReactNode } from 'react';
import { Button } from './button.tsx';

interface SegmentedProps<Value extends string> {
  label: string;
  options: readonly { value: Value; label: ReactNode; title?: string }[];
  value: Value | undefined;
  onChange(value: Value): void;
}

export function Segmented<Value extends string>(props: SegmentedProps<Value>): ReactElement {
  const { label, options, value, onChange } = props;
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
