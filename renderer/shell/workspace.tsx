import { memo, type ReactElement, type ReactNode, useDeferredValue } from 'react';
import { AuthBanner } from '#renderer/features/auth/auth-banner.tsx';
import { CataloguePane } from '#renderer/features/catalogue/catalogue-pane.tsx';
import { ChecksFeature } from '#renderer/features/checks/checks-feature.tsx';
import { CompareFeature } from '#renderer/features/compare/compare-feature.tsx';
import { ConsoleFeature } from '#renderer/features/console/console-feature.tsx';
import { ContentsPane } from '#renderer/features/contents/contents-pane.tsx';
import { ErrorsPane } from '#renderer/features/feeds/errors-pane.tsx';
import { NotificationsPane } from '#renderer/features/feeds/notifications-pane.tsx';
import { OutputPane } from '#renderer/features/feeds/output-pane.tsx';
import { HandshakeStrip } from '#renderer/features/handshake/handshake-strip.tsx';
import { InputRequests } from '#renderer/features/inputs/input-requests.tsx';
import { TracePane } from '#renderer/features/trace/trace-pane.tsx';
import { useCommands } from '#renderer/services/commands.ts';
import { Boundary } from '#renderer/ui/boundary.tsx';
import { Split } from '#renderer/ui/split.tsx';

const PANES = ['Catalogue', 'Contents', 'Trace', 'Notifications', 'Errors', 'Server output'];

/** Each is mounted beside the panes, and brings its own commands and dialogs. */
const FEATURES = { AuthBanner, InputRequests, ConsoleFeature, CompareFeature, ChecksFeature };

function focusPane(name: string): void {
  const pane = document.querySelector<HTMLElement>(`section[aria-label="${name}"]`);
  const wanted =
    name === 'Contents'
      ? ['form :is(input, textarea, select)', 'input, textarea, select']
      : ['.virtual-list', 'button'];
  (wanted.map((selector) => pane?.querySelector<HTMLElement>(selector)).find(Boolean) ?? pane)?.focus();
}

/** Mounts its children after the first paint, in slices, so that opening a tab is no long task. */
const Later = ({ children }: { children: ReactNode }): ReactNode => (useDeferredValue(true, false) ? children : null);

const later = (content: ReactNode): ReactElement => <Later>{content}</Later>;

export const Workspace = memo(function Workspace({ tab }: { tab: number }): ReactElement {
  useCommands(
    PANES.map((name, position) => ({
      id: `pane.${position + 1}`,
      title: `Go to ${name}`,
      keys: `Mod+${position + 1}`,
      run: () => focusPane(name),
    })),
  );
  const upper = [
    { id: 'catalogue', share: 21, content: <CataloguePane tab={tab} /> },
    { id: 'contents', share: 39, content: later(<ContentsPane tab={tab} />) },
    { id: 'trace', share: 40, content: later(<TracePane tab={tab} />) },
  ];
  const lower = [
    { id: 'notifications', share: 31, content: later(<NotificationsPane tab={tab} />) },
    { id: 'errors', share: 43, content: later(<ErrorsPane tab={tab} />) },
    { id: 'output', share: 26, content: later(<OutputPane tab={tab} />) },
  ];
  return (
    <>
      <HandshakeStrip tab={tab} />
      {Object.entries(FEATURES).map(([name, Feature]) => (
        <Boundary key={name}>{later(<Feature tab={tab} />)}</Boundary>
      ))}
      <Split
        id="workspace"
        orientation="vertical"
        parts={[
          { id: 'upper', share: 74, content: <Split id="upper" parts={upper} /> },
          { id: 'lower', share: 26, content: <Split id="lower" parts={lower} /> },
        ]}
      />
    </>
  );
});
