import { Copy } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { oneLine, visible } from '#core/base/display.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import { copy } from '#renderer/services/desktop.ts';
import { useQuery } from '#renderer/services/engine.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Notice } from '#renderer/ui/notice.tsx';
import { ChoiceField } from './fields.tsx';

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
        <Button variant="primary" icon={Copy} disabled={!snippet} onClick={() => copy(snippet?.text ?? '')}>
          Copy
        </Button>
      }
    >
      <ChoiceField
        label="Host"
        hint={snippet && `Add the snippet to ${snippet.file}`}
        autofocus
        choices={snippets.map(({ host }) => [host])}
        value={snippet?.host ?? ''}
        onChange={setChosen}
      />
      <textarea className="snippet mono" aria-label="Snippet" readOnly value={visible(snippet?.text ?? '')} />
      {error && <Notice tone="error">{error}</Notice>}
      {snippet && snippet.notes.length > 0 && <Notice>{snippet.notes.join('\n')}</Notice>}
    </Dialog>
  );
}
