import './console.css';
import { ChevronDown, History, X } from 'lucide-react';
import { type KeyboardEvent, type ReactElement, useState } from 'react';
import { REVISIONS, type Revision } from '#core/protocol/revisions.ts';
import { describeKeys, useCommands } from '#renderer/services/commands.ts';
import { useQuery } from '#renderer/services/engine.ts';
import { useCanSend, useTabSummary } from '#renderer/services/tabs.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Checkbox } from '#renderer/ui/form.tsx';
import { Menu } from '#renderer/ui/menu.tsx';
import { Notice } from '#renderer/ui/notice.tsx';
import { Segmented } from '#renderer/ui/segmented.tsx';
import { attempt } from '#renderer/ui/toast.ts';
import { Editor } from './editor.tsx';
import { Grip } from './grip.tsx';
import { OutcomeView } from './outcome-view.tsx';
import { PreviewView } from './preview-view.tsx';
import { changeDraft, consoleView, recall, send, startFrom, stepHistory } from './store.ts';

const FORMS = [
  { value: 'message', label: 'Message', title: 'JSON, sent on one line' },
  { value: 'raw', label: 'Raw', title: 'Any bytes, as they are' },
] as const;

export function Drawer({ tab }: { tab: number }): ReactElement {
  const { draft, revision, showsHeaders, history, shown } = consoleView.use(tab);
  const state = useQuery('consoleState', { tab, revision }, 'state').data;
  const canSend = useCanSend(tab);
  const isReady = canSend && (draft.form !== 'message' || draft.text.trim() !== '');
  const isHttp = useTabSummary(tab)?.transport !== 'stdio';
  const [height, setHeight] = useState<number>();
  const templates = (state?.templates ?? []).map((each) => ({ label: each.label, run: () => startFrom(tab, each) }));
  const guide = state?.guide;
  useCommands([
    { id: 'console.send', title: 'Console: Send', disabled: !isReady, run: () => send(tab) },
    { id: 'console.earlier', title: 'Console: Earlier message', run: () => stepHistory(tab, 1) },
    { id: 'console.later', title: 'Console: Later message', run: () => stepHistory(tab, -1) },
    ...templates.map(({ label, run }) => ({ id: `console.${label}`, title: `Console: Compose ${label}`, run })),
  ]);
  const onKeyDown = (event: KeyboardEvent): void => {
    const { key, altKey, ctrlKey, metaKey } = event;
    if (key === 'Enter' && (ctrlKey || metaKey)) void attempt(() => send(tab));
    else if (altKey && (key === 'ArrowUp' || key === 'ArrowDown')) stepHistory(tab, key === 'ArrowUp' ? 1 : -1);
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  return (
    <section className="console pane fill" aria-label="Console" style={{ height }} onKeyDownCapture={onKeyDown}>
      <Grip onResize={setHeight} />
      <header>
        <h2>Console</h2>
        <Segmented label="Form" options={FORMS} value={draft.form} onChange={(form) => changeDraft(tab, { form })} />
        <Menu variant="quiet" icon={ChevronDown} items={templates}>
          Template
        </Menu>
        <select
          aria-label="Revision of the templates"
          title="Revision of the templates"
          value={state?.revision ?? ''}
          onChange={({ target }) => consoleView.set(tab, { revision: target.value as Revision })}
        >
          {REVISIONS.map((each) => (
            <option key={each}>{each}</option>
          ))}
        </select>
        <Menu
          variant="quiet"
          icon={History}
          title={`History (${describeKeys('Alt+Up')}, ${describeKeys('Alt+Down')})`}
          disabled={history.length === 0}
          items={history.map((sent) => ({ label: `${sent.frame}  ${sent.label}`, run: () => recall(tab, sent) }))}
        >
          History
        </Menu>
        {isHttp && (
          <Button
            variant="quiet"
            aria-pressed={showsHeaders || draft.headers !== ''}
            onClick={() => consoleView.set(tab, { showsHeaders: !showsHeaders })}
          >
            Headers
          </Button>
        )}
        {draft.form === 'message' && (
          <Checkbox checked={draft.freshId} onChange={(freshId) => changeDraft(tab, { freshId })}>
            Replace a used id
          </Checkbox>
        )}
        {draft.form === 'raw' && !isHttp && (
          <Checkbox checked={draft.terminated} onChange={(terminated) => changeDraft(tab, { terminated })}>
            End with a line feed
          </Checkbox>
        )}
        <Button
          variant="primary"
          title={canSend ? describeKeys('Mod+Enter') : 'There is no connection. Start the server first.'}
          disabled={!isReady}
          onClick={() => send(tab)}
        >
          Send
        </Button>
        <span className="grow" />
        <Button icon={X} label="Close the console" onClick={() => consoleView.set(tab, { open: false })} />
      </header>
      {guide && (
        <Notice
          actions={guide.templates.map((template) => (
            <Button key={template.label} onClick={() => startFrom(tab, template)}>
              {template.label}
            </Button>
          ))}
        >
          {guide.text}
        </Notice>
      )}
      <div className="console-columns">
        <Editor tab={tab} withHeaders={isHttp && (showsHeaders || draft.headers !== '')} />
        <PreviewView tab={tab} draft={draft} />
        <OutcomeView tab={tab} sent={shown} />
      </div>
    </section>
  );
}
