import { quoteValue } from '#core/analysis/filter/tokens.ts';
import type { TraceRow } from '#core/analysis/rows/describe-row.ts';
import { describeKeys, useCommands } from '#renderer/services/commands.ts';
import { copy } from '#renderer/services/desktop.ts';
import { engine } from '#renderer/services/engine.ts';
import { type FrameAction, useFrameActionList } from '#renderer/services/frame-actions.ts';
import { openContents, openUri } from '#renderer/services/selection.ts';
import type { MenuItem } from '#renderer/ui/menu.tsx';
import { narrowFilter, setFilter } from './filter-bar.tsx';
import { viewOf, viewState } from './view-state.ts';

/** An action on one row, which is offered when `argumentOf` finds what it needs there. */
function onOneRow<Argument>(
  id: string,
  label: string,
  argumentOf: (row: TraceRow) => Argument | undefined,
  run: (tab: number, argument: Argument) => unknown,
): FrameAction {
  return {
    id,
    label,
    appliesTo: ([row, other]) => row !== undefined && !other && argumentOf(row) !== undefined,
    run: ([row], tab) => run(tab, argumentOf(row as TraceRow) as Argument),
  };
}

export function showInContents(tab: number, frame: number): void {
  viewState.set(tab, { enlarged: false });
  openContents(tab, frame);
}

export function followUri(tab: number, uri: string): Promise<void> {
  viewState.set(tab, { enlarged: false });
  return openUri(tab, uri);
}

/** Copies the messages that the view lists, or else those of some rows. */
export async function copyMermaid(tab: number, rows?: TraceRow[]): Promise<void> {
  const answers = ({ request, frame, reply }: TraceRow): number[] => (request === frame && reply >= 0 ? [reply] : []);
  const frames = rows?.flatMap((row) => [row.frame, ...answers(row)]).sort((a, b) => a - b);
  await copy(await engine.traceMermaid({ ...viewOf(tab, viewState.get(tab)), frames }), 'Copied as Mermaid');
}

const OWN_ACTIONS: FrameAction[] = [
  onOneRow('open-contents', 'Show in Contents', (row) => (row.request < 0 ? undefined : row.frame), showInContents),
  onOneRow('open-uri', 'Open the resource', (row) => row.uri, followUri),
  onOneRow(
    'only-method',
    'Show only this method',
    (row) => row.method,
    (tab, method) => setFilter(tab, `method=${quoteValue(method)}`),
  ),
  onOneRow(
    'hide-method',
    'Hide this method',
    (row) => row.method,
    (tab, method) => narrowFilter(tab, `-method=${quoteValue(method)}`),
  ),
  {
    id: 'mermaid',
    label: 'Copy as Mermaid',
    appliesTo: (rows) => rows.length > 1,
    run: (rows, tab) => copyMermaid(tab, rows),
  },
];

/** Puts every action on the selected rows into the palette, and gives those that apply as menu items. */
export function useRowActions(tab: number, rows: TraceRow[]): MenuItem[] {
  const actions = [...OWN_ACTIONS, ...useFrameActionList((state) => state.actions)].map((action) => ({
    ...action,
    disabled: rows.length === 0 || !action.appliesTo(rows, tab),
    run: () => action.run(rows, tab),
  }));
  useCommands(
    actions.map(({ id, label, keys, disabled, run }) => ({
      id: `frame.${id}`,
      title: `Frame: ${label}`,
      keys,
      disabled,
      run,
    })),
  );
  return actions
    .filter(({ disabled }) => !disabled)
    .map(({ label, keys, run }) => ({ label, hint: keys && describeKeys(keys), run }));
}
