import { Copy } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { oneLine, visible } from '#core/base/display.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import { copy } from '#renderer/services/desktop.ts';
import { useQuery } from '#renderer/services/engine.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Notice } from '#renderer/ui/notice.tsx';
import { attempt } from '#renderer/ui/toast.tsx';
import { Field } from './fields.tsx';

/** A server as a snippet for any host's config file. */
export function ExportDialog({ config, onClose }: { config: ServerConfig; onClose(): void }): ReactElement {
  const { data: snippets = [], error } = useQuery('exportServer', { config });
  const [chosen, setChosen] = useState<string>();
  const snippet = snippets.find(({ host }) => host === chosen) ?? snippets[0];
  return (
    <Dialog
      title={`Export ${oneLine(config.name ?? 'the server')}`}
      width={640}
      onClose={onClose}
      footer={
        <Button
          variant="primary"
          icon={Copy}
          disabled={!snippet}
          onClick={() => attempt(() => copy(snippet?.text ?? ''))}
        >
          Copy
        </Button>
      }
    >
      <Field label="Host" hint={snippet && `Add the snippet to ${snippet.file}`}>
        {(control) => (
          <select {...control} data-autofocus value={snippet?.host} onChange={(event) => setChosen(event.target.value)}>
            {snippets.map(({ host }) => (
              <option key={host}>{host}</option>
            ))}
          </select>
        )}
      </Field>
      <textarea className="snippet mono" aria-label="Snippet" readOnly value={visible(snippet?.text ?? '')} />
      {error && <Notice tone="error">{error}</Notice>}
      {snippet && snippet.notes.length > 0 && <Notice>{snippet.notes.join('\n')}</Notice>}
    </Dialog>
  );
}
