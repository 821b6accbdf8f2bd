import { FolderOpen, Plus, X } from 'lucide-react';
import { type ReactElement, type ReactNode, useId, useState } from 'react';
import { desktop } from '#renderer/services/desktop.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Checkbox, submitOnEnter } from '#renderer/ui/form.tsx';
import './dialogs.css';

export interface Control {
  id: string;
  'aria-describedby': string;
  'aria-invalid': boolean;
  'data-autofocus'?: true;
}

export interface FieldProps {
  label: string;
  hint?: string;
  error?: string;
  autofocus?: true;
}

export interface Bound<Value> {
  value: Value;
  onChange(value: Value): void;
}

export function Field(props: FieldProps & { children(control: Control): ReactNode }): ReactElement {
  const { label, hint, error, autofocus, children } = props;
  const id = useId();
  return (
    <div className="server-field">
      <label htmlFor={id}>{label}</label>
      <div className="controls">
        {children({
          id,
          'aria-describedby': `${id}-hint`,
          'aria-invalid': error !== undefined,
          'data-autofocus': autofocus,
        })}
      </div>
      <p id={`${id}-hint`} className={error ? 'tone-error' : 'dim'} role={error ? 'alert' : undefined}>
        {error ?? hint}
      </p>
    </div>
  );
}

export interface TextFieldProps extends FieldProps, Bound<string> {
  placeholder?: string;
  look?: 'prose' | 'short' | 'password' | 'lines' | 'file' | 'folder';
  required?: boolean;
}

export function TextField({ value, onChange, placeholder, look, required, ...field }: TextFieldProps): ReactElement {
  const Input = look === 'lines' ? 'textarea' : 'input';
  async function browse(): Promise<void> {
    const [path] = await desktop.chooseOpenPaths({ folder: look === 'folder' });
    if (path) onChange(path);
  }
  return (
    <Field {...field}>
      {(control) => (
        <>
          <Input
            {...control}
            className={look === 'prose' ? '' : `mono ${look ?? ''}`}
            type={look === 'password' ? look : undefined}
            spellCheck={false}
            required={required}
            placeholder={placeholder}
            value={value}
            onChange={(event) => onChange(event.target.value)}
          />
          {(look === 'file' || look === 'folder') && (
            <Button icon={FolderOpen} label={`Browse for ${field.label}`} onClick={browse} />
          )}
        </>
      )}
    </Field>
  );
}

export function ChoiceField<Value extends string>(
  props: FieldProps & Bound<Value> & { choices: [value: Value, text?: string][] },
): ReactElement {
  const { value, onChange, choices, ...field } = props;
  return (
    <Field {...field}>
      {(control) => (
        <select {...control} value={value} onChange={(event) => onChange(event.target.value as Value)}>
          {choices.map(([choice, text = choice]) => (
            <option key={choice} value={choice}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function SwitchField(props: FieldProps & Bound<boolean> & { text: string }): ReactElement {
  const { value, onChange, text, ...field } = props;
  return (
    <Field {...field}>
      {(control) => (
        <Checkbox {...control} checked={value} onChange={onChange}>
          {text}
        </Checkbox>
      )}
    </Field>
  );
}

interface RowsFieldProps<Row> extends FieldProps, Bound<Row[]> {
  /** What one row is, as in "Add argument". */
  item: string;
  /** One heading for a list of strings, two for a list of pairs. */
  columns: string[];
}

export function RowsField<Row extends string | string[]>(props: RowsFieldProps<Row>): ReactElement {
  const { value: rows, onChange, item, columns, ...field } = props;
  const [added, setAdded] = useState<number>();
  const cellsOf = (row: Row): string[] => [row].flat() as string[];
  const rowOf = (cells: string[]): Row => (columns.length === 1 ? cells[0] : cells) as Row;
  function add(): void {
    setAdded(rows.length);
    onChange([...rows, rowOf(columns.map(() => ''))]);
  }
  return (
    <Field {...field}>
      {({ id, ...control }) => (
        <div className="rows">
          {rows.map((row, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a row is its position
            <div key={index} className="controls">
              {columns.map((column, at) => (
                // A textarea, since an input would silently drop the line breaks of a script or a key.
                <textarea
                  key={column}
                  {...control}
                  className="mono"
                  rows={1}
                  // biome-ignore lint/a11y/noAutofocus: the user has just asked for this row
                  autoFocus={index === added && at === 0}
                  spellCheck={false}
                  aria-label={`${item} ${index + 1} ${column}`.trim()}
                  placeholder={column}
                  value={cellsOf(row)[at]}
                  onChange={({ target }) => onChange(rows.with(index, rowOf(cellsOf(row).with(at, target.value))))}
                  onKeyDown={submitOnEnter}
                />
              ))}
              <Button
                icon={X}
                label={`Remove ${item} ${index + 1}`}
                onClick={() => {
                  onChange(rows.toSpliced(index, 1));
                  document.getElementById(id)?.focus();
                }}
              />
            </div>
          ))}
          <Button id={id} variant="quiet" icon={Plus} aria-label={`Add ${item}`} onClick={add}>
            Add {item}
          </Button>
        </div>
      )}
    </Field>
  );
}
