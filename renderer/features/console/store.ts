import type { Revision } from '#core/protocol/revisions.ts';
import type { Draft, Starter } from '#electron/contract/console.ts';
import { engine } from '#renderer/services/engine.ts';
import { selection } from '#renderer/services/selection.ts';
import { createTabStore } from '#renderer/services/tabs.ts';

const MOST_REMEMBERED = 100;

export interface Sent {
  draft: Draft;
  frame: number;
  label: string;
}

interface ConsoleView {
  /** Undefined until the user opens or closes it. */
  open?: boolean;
  draft: Draft;
  /** Of the templates, when the user has chosen another than the one in use. */
  revision?: Revision;
  showsHeaders: boolean;
  /** Newest first. */
  history: Sent[];
  /** The one whose outcome is shown. */
  shown?: Sent;
  /** Rises whenever the editor should take the focus. */
  focuses: number;
}

export const consoleView = createTabStore<ConsoleView>({
  draft: { form: 'message', text: '', headers: '', freshId: true, terminated: true },
  showsHeaders: false,
  history: [],
  focuses: 0,
});

export const changeDraft = (tab: number, change: Partial<Draft>): void =>
  consoleView.set(tab, { draft: { ...consoleView.get(tab).draft, ...change } });

/** Opens the console with the cursor in the editor. */
export function edit(tab: number, change: Partial<Draft> = {}): void {
  changeDraft(tab, change);
  consoleView.set(tab, { open: true, focuses: consoleView.get(tab).focuses + 1 });
}

export async function startFrom(tab: number, { method, revision, answers }: Starter): Promise<void> {
  edit(tab, { form: 'message', text: await engine.starterText({ tab, method, revision, answers }) });
}

export async function send(tab: number, draft = consoleView.get(tab).draft): Promise<void> {
  const shown = { draft, ...(await engine.sendDraft({ tab, draft })) };
  consoleView.set(tab, { shown, history: [shown, ...consoleView.get(tab).history].slice(0, MOST_REMEMBERED) });
  selection.set(tab, { frame: shown.frame });
}

/** Sends a starter as it is, and leaves the editor alone. */
export async function sendStarter(tab: number, { method, revision }: Starter): Promise<void> {
  const text = await engine.starterText({ tab, method, revision });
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
