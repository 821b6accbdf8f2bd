import { type ReactElement, useState } from 'react';
import { flushSync } from 'react-dom';
import { selection, showSubject } from '#renderer/services/selection.ts';
import { ReadForm } from './read-form.tsx';

const FIELD_ID = 'uri-bar';

/** A template, tool or prompt has no URI bar, so the selection is cleared first to show one. */
export function focusUriBar(tab: number): void {
  if (!document.getElementById(FIELD_ID)) flushSync(() => selection.set(tab, { subject: undefined }));
  document.querySelector<HTMLInputElement>(`#${FIELD_ID}`)?.select();
}

/** Reads any URI. It shows `uri` until the user types over it. */
export function UriBar({ tab, uri = '' }: { tab: number; uri?: string }): ReactElement {
  const [typed, setTyped] = useState<{ over: string; text: string }>();
  const text = typed?.over === uri ? typed.text : uri;
  const show = (key: string): void => {
    setTyped(undefined);
    showSubject(tab, { kind: 'entry', list: 'resources', key });
  };
  return (
    <ReadForm tab={tab} uri={text} onRead={show}>
      <input
        id={FIELD_ID}
        className="grow mono"
        aria-label="URI"
        placeholder="Any URI"
        value={text}
        onChange={(event) => setTyped({ over: uri, text: event.target.value })}
      />
    </ReadForm>
  );
}
