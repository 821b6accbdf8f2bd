import './form.css';
import { type ReactElement, useMemo, useRef, useState } from 'react';
import type { SchemaVerdict } from '#core/analysis/schema/verdict.ts';
import { oneLine } from '#core/base/display.ts';
import { stringifyExact } from '#core/base/json/exact.ts';
import { type JsonFault, readJson } from '#core/base/json/syntax-error.ts';
import { formatPath } from '#core/base/json/value.ts';
import { LONGEST_FORM_JSON } from '#electron/contract/tools.ts';
import { Button } from '#renderer/ui/button.tsx';
import { JsonEditor } from '#renderer/ui/json-editor.tsx';
import { Field, type FieldProps, VariantPicker } from './field.tsx';
import { type Picked, type Row, rootRow, rowsOf, startingValue, withValue } from './rows.ts';

const ROWS_AT_A_TIME = 40;

export interface Reading {
  value?: unknown;
  fault?: JsonFault;
  /** Too long to read on the window's thread, so there is no form. */
  long?: boolean;
}

export function useReading(text: string): Reading {
  return useMemo(() => {
    if (text.length > LONGEST_FORM_JSON) return { long: true };
    return text.trim() === '' ? {} : readJson(text);
  }, [text]);
}

/** A schema as the server sent it. Where it repeats a key, the last counts, as for hosts. */
export const useSchema = (text: string | undefined): unknown =>
  useMemo(() => (text === undefined ? undefined : (readJson(text).value ?? JSON.parse(text))), [text]);

export function describeProblems({ problems }: SchemaVerdict, whole: string): string | undefined {
  const [first] = problems;
  const more = problems.length > 1 ? `, and ${problems.length - 1} more` : '';
  return first && `${oneLine(formatPath(first.path), 120) || whole} ${first.message}${more}`;
}

export interface ValueEditorProps extends Pick<FieldProps, 'Text'> {
  /** Of the JSON editor. */
  label: string;
  /** Without it there is no form. */
  schema: unknown;
  /** The one truth: the form reads and rewrites it. */
  text: string;
  reading: Reading;
  verdict?: SchemaVerdict;
  readOnly?: boolean;
  onChange(text: string): void;
  onSubmit(): void;
}

/** A form and the JSON that it stands for, side by side and in step. */
export function ValueEditor(props: ValueEditorProps): ReactElement {
  const { label, schema, text, reading, verdict, readOnly, onChange, onSubmit, Text } = props;
  const [picked, setPicked] = useState<Picked>({});
  const [most, setMost] = useState(ROWS_AT_A_TIME);
  const lastGood = useRef(reading.value);
  if (!reading.fault) lastGood.current = reading.value;
  const whole = lastGood.current;

  const hasForm = schema !== undefined && !reading.long && !readOnly;
  const rows = hasForm ? rowsOf(schema, whole, picked, most + 1) : [];
  const root = rootRow(schema, whole, picked);
  const problems = new Map(verdict?.problems.map(({ path, message }) => [JSON.stringify(path), message]));
  const change = ({ path }: Row, value: unknown): void => onChange(stringifyExact(withValue(whole, path, value), 2));
  const pick = (row: Row, position: number): void => {
    const variant = row.shape.variants[position] ?? row.variant;
    setPicked({ ...picked, [row.key]: position });
    change(
      row,
      variant.kind === 'object' || typeof row.path.at(-1) !== 'string' ? startingValue(variant, schema) : undefined,
    );
  };
  return (
    <div className="value-editor">
      {rows.length > 0 && (
        <fieldset className="form-fields" aria-label="Form" disabled={reading.fault !== undefined}>
          {root.shape.variants.length > 1 && (
            <div className="form-wide">
              <VariantPicker row={root} name="value" onPick={(position) => pick(root, position)} />
            </div>
          )}
          {rows.slice(0, most).map((row) => (
            <Field
              key={row.key}
              {...{ row, Text }}
              root={schema}
              problem={row.value === undefined ? undefined : problems.get(row.key)}
              onChange={(value) => change(row, value)}
              onPick={(position) => pick(row, position)}
            />
          ))}
          {rows.length > most && (
            <Button className="form-wide" onClick={() => setMost(most + ROWS_AT_A_TIME)}>
              Show more fields
            </Button>
          )}
        </fieldset>
      )}
      <JsonEditor {...{ label, readOnly, onChange, onSubmit }} value={text} fault={reading.fault} />
    </div>
  );
}
