import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { json } from '@codemirror/lang-json';
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from '@codemirror/language';
import { setDiagnostics } from '@codemirror/lint';
import { Annotation, Compartment, EditorState, type Extension } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap } from '@codemirror/view';
import { tags } from '@lezer/highlight';

export interface EditorSettings {
  /** The accessible name. */
  label: string;
  value: string;
  onChange(value: string): void;
  /** Underlined, with its message as a tooltip. `readJson(value).fault` gives one; show its message as text too. */
  fault?: { offset: number; message: string };
  /** On Mod+Enter. */
  onSubmit?(): void;
  readOnly?: boolean;
  autoFocus?: boolean;
}

export interface CodeEditor {
  /** Applies the current settings. */
  update(): void;
  destroy(): void;
}

const colours = HighlightStyle.define([
  { tag: tags.propertyName, color: 'var(--syntax-name)' },
  { tag: tags.string, color: 'var(--syntax-string)' },
  { tag: tags.number, color: 'var(--syntax-number)' },
  { tag: [tags.bool, tags.null], color: 'var(--syntax-keyword)' },
]);

const fromOutside = Annotation.define<boolean>();

const access = ({ label, readOnly = false, fault }: EditorSettings): Extension => [
  EditorState.readOnly.of(readOnly),
  EditorView.contentAttributes.of({ 'aria-label': label, 'aria-invalid': String(fault !== undefined), tabindex: '0' }),
];

export function createEditor(host: HTMLElement, settings: () => EditorSettings): CodeEditor {
  const accessPart = new Compartment();
  let text = settings().value;
  let applied = '';
  const submit = (): boolean => {
    settings().onSubmit?.();
    return settings().onSubmit !== undefined;
  };
  const view = new EditorView({
    parent: host,
    doc: text,
    extensions: [
      keymap.of([{ key: 'Mod-Enter', run: submit }, ...defaultKeymap, ...historyKeymap]),
      history(),
      json(),
      indentOnInput(),
      bracketMatching(),
      highlightSpecialChars(),
      syntaxHighlighting(colours),
      EditorView.lineWrapping,
      accessPart.of([]),
      EditorView.updateListener.of(({ docChanged, state, transactions }) => {
        if (!docChanged || transactions.some((each) => each.annotation(fromOutside))) return;
        text = state.doc.toString();
        settings().onChange(text);
      }),
    ],
  });
  const update = (): void => {
    const { value, fault, label, readOnly } = settings();
    if (value !== text) {
      text = value;
      view.dispatch({
        changes: { from: 0, to: view.state.doc.length, insert: value },
        annotations: fromOutside.of(true),
      });
    }
    const wanted = JSON.stringify([fault, label, readOnly]);
    if (wanted === applied) return;
    applied = wanted;
    const to = Math.min((fault?.offset ?? 0) + 1, view.state.doc.length);
    const marks = fault ? [{ from: Math.max(to - 1, 0), to, severity: 'error' as const, message: fault.message }] : [];
    view.dispatch({ effects: accessPart.reconfigure(access(settings())) }, setDiagnostics(view.state, marks));
  };
  update();
  if (settings().autoFocus) view.focus();
  return { update, destroy: () => view.destroy() };
}
