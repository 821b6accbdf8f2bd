import type { ReactElement } from 'react';
import { formatSize, oneLine } from '#core/base/display.ts';
import type { ConsoleDraft } from '#electron/contract/console.ts';
import { engine, useVersion } from '#renderer/services/engine.ts';
import { Empty, Notice } from '#renderer/ui/notice.tsx';
import { useLatest } from '#renderer/ui/use-latest.ts';

export function PreviewView({ tab, draft }: { tab: number; draft: ConsoleDraft }): ReactElement {
  const isEmpty = draft.form === 'message' && draft.text.trim() === '';
  const load = isEmpty ? undefined : () => engine.previewDraft({ tab, draft });
  const { data: preview, error } = useLatest(load, JSON.stringify(draft), useVersion(tab, 'state'));
  return (
    <fieldset className="fill" aria-label="To be sent">
      <header>
        <h3>To be sent</h3>
        {preview && <span className="dim">{formatSize(preview.size)}</span>}
      </header>
      {isEmpty && <Empty>Choose a template or write a JSON-RPC message. Its exact bytes show here.</Empty>}
      {error && <Notice tone="warning">{error}</Notice>}
      {preview && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        <div className="console-preview" tabIndex={0}>
          {preview.headers && (
            <pre className="wrap dim">
              {preview.headers.map(([name, value]) => oneLine(`${name}: ${value}`)).join('\n')}
            </pre>
          )}
          <pre className="wrap">{preview.text.replaceAll('\n', '↵\n')}</pre>
          {preview.remarks.map((remark) => (
            <p key={remark} className="dim">
              {remark}
            </p>
          ))}
        </div>
      )}
    </fieldset>
  );
}
