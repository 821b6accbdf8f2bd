import { type ClipboardEvent, type ReactElement, useState } from 'react';
import { messageOf } from '#core/base/display.ts';
import { engine } from '#renderer/services/engine.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Notice } from '#renderer/ui/notice.tsx';
import './files.css';

/** A longer paste would stall the text field, so it is opened directly. */
const LONGEST_SHOWN = 20_000;
const EXAMPLE = '{"jsonrpc":"2.0","id":1,"method":"ping"}\n{"jsonrpc":"2.0","id":1,"result":{}}';

export function PasteDialog({ onClose }: { onClose(): void }): ReactElement {
  const [text, setText] = useState('');
  const [error, setError] = useState<string>();
  const open = (lines: string): Promise<void> =>
    engine.openTraceText({ text: lines }).then(onClose, (thrown: unknown) => setError(messageOf(thrown)));

  function onPaste(event: ClipboardEvent): void {
    const pasted = event.clipboardData.getData('text/plain');
    if (pasted.length <= LONGEST_SHOWN) return;
    event.preventDefault();
    void open(`${text}\n${pasted}`);
  }

  return (
    <Dialog
      title="Paste JSON-RPC lines"
      width={720}
      onClose={onClose}
      footer={
        <Button variant="primary" disabled={text.trim() === ''} onClick={() => open(text)}>
          Open as a trace
        </Button>
      }
    >
      <p className="dim">Bare messages, or lines of a host’s log. Sonde works out which way each one went.</p>
      <textarea
        className="files-text mono"
        aria-label="Lines"
        data-autofocus
        rows={14}
        spellCheck={false}
        placeholder={EXAMPLE}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onPaste={onPaste}
      />
      {error && <Notice tone="error">{error}</Notice>}
    </Dialog>
  );
}
