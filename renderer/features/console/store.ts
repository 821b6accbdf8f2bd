import type { Revision } from '#core/protocol/revisions.ts';
import type { ConsoleDraft, MessageTemplate } from '#electron/contract/console.ts';
import { engine } from '#renderer/services/engine.ts';
import { selection } from '#renderer/services/selection.ts';
import { createTabStore } from '#renderer/services/tabs.ts';

const MAX_REMEMBERED = 100;

export interface Sent {
  draft: ConsoleDraft;
  frame: number;
  label: string;
}

interface ConsoleView {
  open?: boolean;
  draft: ConsoleDraft;
  /** The revision that the user chose for the templates. */
  revision?: Revision;
  showsHeaders: boolean;
  /** Newest first. */
  history: Sent[];
  /** The message whose reply is shown. */
  shown?: Sent;
  /** Rises whenever the editor should take the focus. */
  focusCount: number;
}

export const consoleView = createTabStore<ConsoleView>({
  draft: { form: 'message', text: '', headers: '', freshId: true, terminated: true },
  showsHeaders: false,
  history: [],
  focusCount: 0,
});

export const changeDraft = (tab: number, change: Partial<ConsoleDraft>): void =>
  consoleView.set(tab, { draft: { ...consoleView.get(tab).draft, ...change } });

export function edit(tab: number, change: Partial<ConsoleDraft> = {}): void {
  changeDraft(tab, change);
  consoleView.set(tab, { open: true, focusCount: consoleView.get(tab).focusCount + 1 });
}

export async function startFrom(tab: number, { method, revision, answers }: MessageTemplate): Promise<void> {
  edit(tab, { form: 'message', text: await engine.templateText({ tab, method, revision, answers }) });
}

export async function send(tab: number, draft = consoleView.get(tab).draft): Promise<void> {
  const shown = { draft, ...(await engine.sendDraft({ tab, draft })) };
  consoleView.set(tab, { shown, history: [shown, ...consoleView.get(tab).history].slice(0, MAX_REMEMBERED) });
  selection.set(tab, { frame: shown.frame });
}

/** Sends a template without changing the editor. */
export async function sendTemplate(tab: number, { method, revision }: MessageTemplate): Promise<void> {
  const text = await engine.templateText({ tab, method, revision });
  await send(tab, { ...consoleView.get(tab).draft, form: 'message', text });
}

export function recall(tab: number, shown: Sent): void {
  consoleView.set(tab, { shown });
  edit(tab, shown.draft);
}

/** Moves through the history: 1 to an earlier entry, -1 to a later one. */
export function stepHistory(tab: number, step: 1 | -1): void {
  const { history, shown } = consoleView.get(tab);
  const position = shown ? history.indexOf(shown) : 0;
  const isLoaded = shown?.draft.text === consoleView.get(tab).draft.text;
  const entry = history[isLoaded ? position + step : position];
  if (entry) recall(tab, entry);
}
