import { Eye } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { messageOf } from '#core/base/display.ts';
import { parseExactObject } from '#core/base/json/exact.ts';
import type { JsonObject } from '#core/base/json/value.ts';
import { useCommands } from '#renderer/services/commands.ts';
import { engine, useQuery } from '#renderer/services/engine.ts';
import { perform } from '#renderer/services/selection.ts';
import { createTabStore, useCanSend } from '#renderer/services/tabs.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Notice } from '#renderer/ui/notice.tsx';
import { attempt } from '#renderer/ui/toast.tsx';

/** While its field is shown, the `_meta` goes with each read made from this pane. */
const metaField = createTabStore({ shown: false, text: '' });

function parseMeta({ shown, text }: { shown: boolean; text: string }): { meta?: JsonObject; problem?: string } {
  try {
    return shown && text.trim() !== '' ? { meta: parseExactObject(text) } : {};
  } catch (error) {
    return { problem: `_meta must be a JSON object: ${messageOf(error)}` };
  }
}

export interface ReadFormProps {
  tab: number;
  /** Undefined while there is no URI to read. */
  uri: string | undefined;
  /** Before the line with the buttons. */
  fields?: ReactNode;
  /** On that line. */
  children: ReactNode;
  onRead(uri: string): void;
}

/** A form that reads or watches a URI, with `_meta` if the user attaches it. */
export function ReadForm({ tab, uri, fields, children, onRead }: ReadFormProps): ReactElement {
  const canSend = useCanSend(tab);
  const field = metaField.use(tab);
  const { meta, problem } = parseMeta(field);
  const { data, stale } = useQuery('watchState', uri ? { tab, uri } : undefined, 'state');
  const { watch, obstacle } = (!stale && data) || {};
  const watched = watch?.state === 'active' || watch?.state === 'asked';
  const blocked = !canSend || !uri || problem !== undefined;

  const read = async (): Promise<void> => {
    if (blocked) return;
    const sent = perform(tab, 'resources/read', { uri, _meta: meta });
    onRead(uri);
    await sent;
  };
  const setWatched = (on: boolean): Promise<void> =>
    attempt(async () => {
      if (blocked) return;
      await engine.setWatched({ tab, uri, watched: on });
      // The read gives the first update something to differ from.
      if (on) await read();
    });
  useCommands([
    { id: 'resource.read', title: 'Read this resource', disabled: blocked, run: read },
    {
      id: 'resource.watch',
      title: watched ? 'Stop watching this resource' : 'Watch this resource',
      disabled: blocked,
      run: () => setWatched(!watched),
    },
    { id: 'resource.meta', title: 'Attach _meta to reads', run: () => metaField.set(tab, { shown: !field.shown }) },
  ]);

  return (
    <form
      className="read-form"
      onSubmit={(event) => {
        event.preventDefault();
        void attempt(read);
      }}
    >
      {fields}
      <div className="toolbar">
        {children}
        <Button
          variant="quiet"
          className="mono"
          title="Attach _meta to the read"
          aria-pressed={field.shown}
          onClick={() => metaField.set(tab, { shown: !field.shown })}
        >
          _meta
        </Button>
        <Button type="submit" variant="primary" disabled={blocked}>
          Read
        </Button>
        <Button
          icon={Eye}
          aria-pressed={watched}
          disabled={blocked}
          title={obstacle && `${obstacle} You can subscribe anyway.`}
          onClick={() => setWatched(!watched)}
        >
          Watch
        </Button>
      </div>
      {field.shown && (
        <div className="toolbar">
          <input
            className="grow mono"
            aria-label="_meta"
            aria-invalid={problem !== undefined}
            placeholder='{"example.com/tenant": "acme"}'
            value={field.text}
            onChange={(event) => metaField.set(tab, { text: event.target.value })}
          />
        </div>
      )}
      {problem && <Notice tone="error">{problem}</Notice>}
      {watched && obstacle && <Notice tone="warning">{obstacle}</Notice>}
      {(watch?.state === 'dropped' || watch?.state === 'refused') && (
        <Notice
          tone="warning"
          actions={
            <Button disabled={blocked} onClick={() => setWatched(true)}>
              Watch again
            </Button>
          }
        >
          The subscription {watch.state === 'dropped' ? 'has dropped' : 'was refused'}. {watch.cause}{' '}
          {watch.state === 'refused' && obstacle}
        </Notice>
      )}
    </form>
  );
}
