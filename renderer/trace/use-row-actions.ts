import type { TraceRow } from '#core/contract/trace.ts';
import { describeKeys, useCommands } from '#renderer/app/commands.ts';
import { openContents, openUri } from '#renderer/app/selection.ts';
import type { MenuItem } from '#renderer/ui/menu.tsx';
import { type FrameAction, useFrameActionList } from './frame-actions.ts';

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

const OWN_ACTIONS = [
  onOneRow('open-contents', 'Show in Contents', (row) => (row.request < 0 ? undefined : row.frame), openContents),
  onOneRow('open-uri', 'Open the resource', (row) => row.uri, openUri),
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
