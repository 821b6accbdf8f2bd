import { type ReactElement, useLayoutEffect, useRef } from 'react';
import type { CodeEditor, EditorSettings } from './json-editor-view.ts';
import './json-editor.css';

interface JsonEditorProps extends EditorSettings {
  /** It grows with its text. Set a height or a max-height here, and it scrolls. */
  className?: string;
}

/** CodeMirror, fetched when the first editor is shown. Tab leaves it, as from any field. */
export function JsonEditor(props: JsonEditorProps): ReactElement {
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<CodeEditor>(undefined);
  const latest = useRef(props);
  useLayoutEffect(() => {
    latest.current = props;
    editor.current?.update();
  });
  useLayoutEffect(() => {
    let mounted = true;
    void import('./json-editor-view.ts').then(({ createEditor }) => {
      if (mounted) editor.current = createEditor(host.current as HTMLElement, () => latest.current);
    });
    return () => {
      mounted = false;
      editor.current?.destroy();
    };
  }, []);
  return <div ref={host} className={`json-editor ${props.fault ? 'invalid' : ''} ${props.className ?? ''}`} />;
}
