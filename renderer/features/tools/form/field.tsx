import { Plus, X } from 'lucide-react';
import { type ComponentType, type ReactElement, useId } from 'react';
import { counted, oneLine, visible } from '#core/base/display.ts';
import { stringifyExact } from '#core/base/json/exact.ts';
import { arrayAt, formatPath, stringAt } from '#core/base/json/value.ts';
import { Button } from '#renderer/ui/button.tsx';
import { ChoiceControl, type ControlProps, LiteralControl, TextControl, TicksControl } from './controls.tsx';
import { accepts, type FormRow, isSame, itemSchema, startingValue } from './rows.ts';
import { shapeOf, type Variant } from './shape.ts';

export interface FormFieldProps {
  row: FormRow;
  root: unknown;
  problem?: string;
  onChange(value: unknown): void;
  onPick(variant: number): void;
  /** Replaces the default control for strings. */
  Text?: ComponentType<ControlProps & { name: string }>;
}

function placeholderOf({ value, required, shape, variant }: FormRow): string {
  if (value === null) return 'null';
  if (value === '') return 'empty string';
  const type = stringAt(variant.schema, 'format') ?? stringAt(variant.schema, 'type') ?? 'JSON';
  const fallback = shape.default === undefined ? '' : `, default ${stringifyExact(shape.default)}`;
  return oneLine(`${required ? 'required' : 'unset'}${fallback || (variant.kind === 'choice' ? '' : `, ${type}`)}`, 80);
}

function Container({ row, root, control }: { row: FormRow; root: unknown; control: ControlProps }): ReactElement {
  const { value, variant } = row;
  const items = arrayAt(value) ?? [];
  const isArray = variant.kind === 'array';
  const isSet = accepts(variant, value);
  const grow = (): void => {
    const item = shapeOf(itemSchema(variant, items.length), root);
    control.onChange(
      isArray
        ? [...items, item.default ?? startingValue(item.variants[0] as Variant, root)]
        : startingValue(variant, root),
    );
  };
  return (
    <>
      <span className="mono dim clip grow">
        {isSet ? (isArray ? counted(items.length, 'item') : 'object') : control.field.placeholder}
      </span>
      {(isArray || !isSet) && (
        <Button
          icon={Plus}
          label={`${isArray ? 'Add an item to' : 'Set'} ${control.field['aria-label']}`}
          onClick={grow}
        />
      )}
    </>
  );
}

function Control({ row, root, Text, control }: FormFieldProps & { control: ControlProps }): ReactElement {
  const { value, variant, ticks, path } = row;
  const isWrongType = value !== undefined && value !== null && !accepts(variant, value);
  if (variant.kind === 'choice') return <ChoiceControl {...control} options={variant.options} />;
  if (isWrongType || variant.kind === 'number' || variant.kind === 'json') return <LiteralControl {...control} />;
  if (ticks) return <TicksControl {...control} options={ticks.options} />;
  if (variant.kind !== 'string') return <Container row={row} root={root} control={control} />;
  return Text ? <Text {...control} name={String(path[0])} /> : <TextControl {...control} />;
}

export function VariantPicker({
  row,
  name,
  onPick,
}: Pick<FormFieldProps, 'row' | 'onPick'> & { name: string }): ReactElement {
  const { variants } = row.shape;
  return (
    <select
      className="form-variant"
      aria-label={`Kind of ${name}`}
      value={variants.indexOf(row.variant)}
      onChange={({ target }) => onPick(Number(target.value))}
    >
      {[...variants.entries()].map(([place, { label }]) => (
        <option key={place} value={place}>
          {oneLine(label, 40)}
        </option>
      ))}
    </select>
  );
}

/** One row of a form. Unset, null and empty are distinct states, and each can be set. */
export function FormField(props: FormFieldProps): ReactElement {
  const { row, problem, onChange, onPick } = props;
  const { path, value, shape, variant, required } = row;
  const id = useId();
  const step = path.at(-1);
  const isItem = typeof step === 'number';
  const name = oneLine(formatPath(path).replace(/^\["(.*)"\]$/, '$1'), 120);
  // An item cannot be unset without moving the others, so clearing its text leaves it empty.
  const change = (next: unknown): void => onChange(next === undefined && isItem ? '' : next);
  const toggle = (special: unknown, meaning: string): ReactElement => (
    <Button
      variant="quiet"
      className="mono form-special"
      label={`Set ${name} to ${meaning}`}
      aria-pressed={isSame(value, special)}
      onClick={() => change(isSame(value, special) ? undefined : special)}
    >
      {JSON.stringify(special)}
    </Button>
  );
  const isTitleNew =
    shape.title !== undefined && shape.title.replaceAll(' ', '_').toLowerCase() !== String(step).toLowerCase();
  const about = [isTitleNew && shape.title, shape.description].filter(Boolean).join(': ').slice(0, 1000);
  const field = {
    id,
    placeholder: placeholderOf(row),
    'aria-label': name,
    'aria-invalid': problem !== undefined,
    'aria-describedby': about || problem ? `${id}-about` : undefined,
  };
  return (
    <>
      <label htmlFor={id} className="mono clip" title={name} style={{ paddingLeft: (path.length - 1) * 10 }}>
        {isItem ? `[${step}]` : oneLine(String(step), 120)}
        {required && !isItem && <span title="Required">*</span>}
      </label>
      <div className="form-control">
        {shape.variants.length > 1 && <VariantPicker row={row} name={name} onPick={onPick} />}
        <Control {...props} control={{ value, onChange: change, field }} />
        {variant.kind === 'string' && !isItem && toggle('', 'the empty string')}
        {variant.kind === 'array' && !isItem && toggle([], 'an empty list')}
        {shape.nullable && toggle(null, 'null')}
        {(isItem || (value !== undefined && (variant.kind === 'object' || variant.kind === 'array'))) && (
          <Button icon={X} label={`${isItem ? 'Remove' : 'Unset'} ${name}`} onClick={() => onChange(undefined)} />
        )}
      </div>
      {(about || problem) && (
        <p id={`${id}-about`} className={`form-about ${problem ? 'tone-warning' : 'dim'}`} title={visible(about)}>
          {problem ? `This ${problem}.` : visible(about)}
        </p>
      )}
    </>
  );
}
