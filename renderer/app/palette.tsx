import { Command as Picker } from 'cmdk';
import type { ReactElement } from 'react';
import { flushSync } from 'react-dom';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { describeKeys, runCommand, useCommandList } from './commands.ts';

const matchesWords = (title: string, search: string): number =>
  search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => title.toLowerCase().includes(word))
    ? 1
    : 0;

export default function Palette({ onClose }: { onClose(): void }): ReactElement {
  const { commands } = useCommandList();
  const offered = commands
    .filter(({ id, disabled }) => !disabled && id !== 'palette.open')
    .sort((a, b) => a.id.localeCompare(b.id));
  const run = (id: string): void => {
    // The dialog hands the focus back first, so that the command can take it.
    flushSync(onClose);
    runCommand(id);
  };
  return (
    <Dialog title="Commands" width={560} height={420} onClose={onClose}>
      <Picker className="palette fill" label="Commands" filter={matchesWords} loop>
        <Picker.Input data-autofocus placeholder="Type a command" />
        <Picker.List>
          <Picker.Empty className="empty">No command matches. Try another word.</Picker.Empty>
          {offered.map(({ id, title, keys }) => (
            <Picker.Item key={id} className="popover-item" value={title} onSelect={() => run(id)}>
              {title}
              {keys && <kbd className="dim">{describeKeys(keys)}</kbd>}
            </Picker.Item>
          ))}
        </Picker.List>
      </Picker>
    </Dialog>
  );
}
