import { type ReactElement, useRef, useState } from 'react';
import { useCommands } from '#renderer/app/commands.ts';
import { showSubject } from '#renderer/app/selection.ts';
import { ReadForm } from './read-form.tsx';

/** Reads any URI. It shows `uri` until the user types over it. */
export function UriBar({ tab, uri = '' }: { tab: number; uri?: string }): ReactElement {
  const [typed, setTyped] = useState<{ over: string; text: string }>();
  const input = useRef<HTMLInputElement>(null);
  const text = typed?.over === uri ? typed.text : uri;
  useCommands([{ id: 'resource.uri', title: 'Read any URI', keys: 'Mod+L', run: () => input.current?.select() }]);
  const show = (key: string): void => {
    setTyped(undefined);
    showSubject(tab, { kind: 'entry', list: 'resources', key });
  };
  return (
    <ReadForm tab={tab} uri={text} onRead={show}>
      <input
        ref={input}
        className="grow mono"
        aria-label="URI"
        placeholder="Any URI"
        value={text}
        onChange={(event) => setTyped({ over: uri, text: event.target.value })}
      />
    </ReadForm>
  );
}
