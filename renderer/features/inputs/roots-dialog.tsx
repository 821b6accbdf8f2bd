import { type ReactElement, useState } from 'react';
import { messageOf } from '#core/base/display.ts';
import { desktop } from '#renderer/services/desktop.ts';
import { engine } from '#renderer/services/engine.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';

export function RootsDialog({ tab, roots, onClose }: { tab: number; roots: string[]; onClose(): void }): ReactElement {
  const [text, setText] = useState(roots.join('\n'));
  const [problem, setProblem] = useState<string>();
  const lines = text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  const addFolders = async (): Promise<void> =>
    setText([...lines, ...(await desktop.chooseOpenPaths({ folder: true, many: true }))].join('\n'));
  const apply = (): Promise<void> =>
    engine.setRoots({ tab, roots: lines }).then(onClose, (error) => setProblem(messageOf(error)));
  return (
    <Dialog
      title="Roots"
      onClose={onClose}
      footer={
        <>
          <Button onClick={addFolders}>Add folder…</Button>
          <span className="grow" />
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" onClick={apply}>
            Apply
          </Button>
        </>
      }
    >
      <p>
        What Sonde answers when the server asks for its roots: a folder or a <code>file:</code> URI on each line.
      </p>
      <textarea
        data-autofocus
        aria-label="Roots"
        className="mono"
        rows={6}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      {problem && (
        <p role="alert" className="tone-error">
          {problem}
        </p>
      )}
    </Dialog>
  );
}
