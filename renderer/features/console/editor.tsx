import { type ReactElement, useEffect, useRef } from 'react';
import { JsonEditor } from '#renderer/ui/json-editor.tsx';
import { changeDraft, consoleView } from './store.ts';

export function Editor({ tab, withHeaders }: { tab: number; withHeaders: boolean }): ReactElement {
  const { draft, focusCount } = consoleView.use(tab);
  const host = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (focusCount > 0) host.current?.querySelector<HTMLElement>('.console-text:is(textarea), .cm-content')?.focus();
  }, [focusCount]);
  return (
    <div className="fill console-editor" ref={host}>
      {withHeaders && (
        <textarea
          className="mono console-headers"
          aria-label="Header overrides"
          placeholder={'Name: value\n"Name:" alone leaves that header out'}
          rows={2}
          spellCheck={false}
          value={draft.headers}
          onChange={({ target }) => changeDraft(tab, { headers: target.value })}
        />
      )}
      {draft.form === 'message' ? (
        <JsonEditor
          label="Message"
          className="console-text"
          autoFocus={focusCount > 0}
          value={draft.text}
          onChange={(text) => changeDraft(tab, { text })}
        />
      ) : (
        <textarea
          className="mono console-text"
          aria-label="Raw bytes"
          placeholder="Any text, or none for a blank line. \xNN is one byte, as in \xff."
          spellCheck={false}
          value={draft.text}
          onChange={({ target }) => changeDraft(tab, { text: target.value })}
        />
      )}
    </div>
  );
}
