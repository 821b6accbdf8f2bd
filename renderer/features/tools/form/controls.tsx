import { type ComponentProps, type ReactElement, useState } from 'react';
import { oneLine } from '#core/base/display.ts';
import { stringifyExact } from '#core/base/json/exact.ts';
import { readJson } from '#core/base/json/syntax-error.ts';
import { arrayAt } from '#core/base/json/value.ts';
import type { CompletionProps } from '#renderer/services/use-completions.ts';
import { Checkbox, submitOnEnter } from '#renderer/ui/form.tsx';
import { SuggestInput, type Suggestion } from '#renderer/ui/suggest-input.tsx';
import { isSame, MAX_LISTED_OPTIONS } from './rows.ts';
import type { Option } from './shape.ts';

export interface ControlProps {
  value: unknown;
  /** Undefined unsets. */
  onChange(value: unknown): void;
  field: Pick<ComponentProps<'input'>, 'id' | 'placeholder' | 'aria-label' | 'aria-invalid' | 'aria-describedby'>;
}

export function TextControl({ value, onChange, field }: ControlProps): ReactElement {
  return (
    <textarea
      {...field}
      className="mono grow"
      rows={1}
      spellCheck={false}
      value={typeof value === 'string' ? value : ''}
      onChange={(event) => onChange(event.target.value || undefined)}
      onKeyDown={submitOnEnter}
    />
  );
}

export function SuggestingControl(props: ControlProps & CompletionProps): ReactElement {
  const { value, onChange, field, ...completions } = props;
  return (
    <SuggestInput
      {...field}
      className="mono grow"
      value={typeof value === 'string' ? value : ''}
      onChange={(text) => onChange(text || undefined)}
      {...completions}
    />
  );
}

function valueOfText(text: string): unknown {
  const { value, fault } = readJson(text);
  return text === '' ? undefined : fault ? text : value;
}

/** For numbers and any other JSON. Text that is not JSON becomes a string, so that anything can be tried. */
export function LiteralControl({ value, onChange, field }: ControlProps): ReactElement {
  const [typed, setTyped] = useState('');
  const text = isSame(valueOfText(typed), value) ? typed : value === undefined ? '' : stringifyExact(value);
  return (
    <input
      {...field}
      className="mono grow"
      spellCheck={false}
      value={text}
      onChange={({ target }) => {
        setTyped(target.value);
        onChange(valueOfText(target.value));
      }}
    />
  );
}

export function ChoiceControl({ options, ...props }: ControlProps & { options: Option[] }): ReactElement {
  const { value, onChange, field } = props;
  if (options.length > MAX_LISTED_OPTIONS) {
    if (typeof options[0]?.value !== 'string' || typeof (value ?? '') !== 'string')
      return <LiteralControl {...props} />;
    const start = typeof value === 'string' ? value.toLowerCase() : '';
    const suggestions: Suggestion[] = [];
    for (const option of options) {
      if (typeof option.value !== 'string' || !`${option.value} ${option.label}`.toLowerCase().includes(start))
        continue;
      if (suggestions.push({ value: option.value, label: oneLine(option.label, 80) }) === MAX_LISTED_OPTIONS) break;
    }
    return <SuggestingControl {...props} suggestions={suggestions} />;
  }
  const { placeholder, ...rest } = field;
  const position = options.findIndex((option) => isSame(option.value, value));
  const isUnlisted = position < 0 && value !== undefined;
  return (
    <select
      {...rest}
      className={`mono grow ${value === undefined ? 'dim' : ''}`}
      value={isUnlisted ? 'other' : position}
      onChange={({ target }) => onChange(options[Number(target.value)]?.value)}
    >
      <option value={-1}>{value === undefined ? placeholder : 'unset'}</option>
      {isUnlisted && <option value="other">{oneLine(stringifyExact(value), 80)}</option>}
      {[...options.entries()].map(([place, { label }]) => (
        <option key={place} value={place}>
          {oneLine(label, 80)}
        </option>
      ))}
    </select>
  );
}

export function TicksControl({ value, onChange, field, options }: ControlProps & { options: Option[] }): ReactElement {
  const ticked = arrayAt(value) ?? [];
  const toggle = (option: unknown, on: boolean): void => {
    const next = on ? [...ticked, option] : ticked.filter((each) => !isSame(each, option));
    onChange(next.length > 0 ? next : undefined);
  };
  return (
    <fieldset className="form-ticks grow" aria-label={field['aria-label']}>
      {[...options.entries()].map(([place, option]) => (
        <Checkbox
          key={place}
          checked={ticked.some((each) => isSame(each, option.value))}
          onChange={(on) => toggle(option.value, on)}
        >
          {oneLine(option.label, 80)}
        </Checkbox>
      ))}
    </fieldset>
  );
}
