import { SquareTerminal } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { useCommands } from '#renderer/services/commands.ts';
import { useQuery } from '#renderer/services/engine.ts';
import { useTabSummary } from '#renderer/services/tabs.ts';
import { Drawer } from './drawer.tsx';
import { consoleView, edit } from './store.ts';
import { useConsoleActions } from './use-console-actions.ts';

export function ConsoleFeature({ tab }: { tab: number }): ReactNode {
  const summary = useTabSummary(tab);
  const live = summary?.live === true;
  const open = consoleView.use(tab, (view) => view.open);
  const isOpening = live && summary.state === 'connecting';
  const awaitsUser = useQuery('tabConfig', isOpening ? { tab } : undefined).data?.manual === true;
  useEffect(() => {
    if (awaitsUser) consoleView.set(tab, { open: true });
  }, [tab, awaitsUser]);
  useCommands([
    {
      id: 'console.open',
      title: open ? 'Close the console' : 'Open the console',
      keys: 'Mod+J',
      button: { icon: SquareTerminal, label: 'Console' },
      disabled: !live,
      run: () => (open ? consoleView.set(tab, { open: false }) : edit(tab)),
    },
  ]);
  useConsoleActions(tab);
  return open && live && <Drawer tab={tab} />;
}
