import { ClipboardPaste, FileText, FolderOpen, Radio } from 'lucide-react';
import { type ReactElement, useEffect, useState } from 'react';
import { formatClock, formatSize } from '#core/base/display.ts';
import type { RecentTrace } from '#core/trace/recent-list.ts';
import { HomeSection, Rows } from '#renderer/features/home/section.tsx';
import { engine } from '#renderer/services/engine.ts';
import { Button } from '#renderer/ui/button.tsx';
import { attempt } from '#renderer/ui/toast.ts';
import { useLatest } from '#renderer/ui/use-latest.ts';
import { chooseTrace, openTracePath, showFilesDialog } from './actions.ts';

/** A running tap shows only as a file, so the folder is polled. */
const REFRESH_MS = 1000;
const MAX_TRACES = 50;

/** As in "Jan 02 14:05". */
const dateAndTime = (epochMs: number): string =>
  `${new Date(epochMs).toDateString().slice(4, 10)} ${formatClock(epochMs).slice(0, 5)}`;

function traceRow({ path, name, address, size, changedAt, tap, running }: RecentTrace): ReactElement {
  const Icon = tap ? Radio : FileText;
  return (
    <li key={path}>
      <div className="server-row">
        <button type="button" data-stop title={path} onClick={() => attempt(() => openTracePath(path))}>
          <Icon role="img" aria-label={tap ? 'Tap' : 'Trace'} />
          <span className="server-name clip">{name}</span>
          <code className="grow clip dim">{address}</code>
          <span className="dim">{formatSize(size)}</span>
          {running ? (
            <span className="badge ok">recording</span>
          ) : (
            <span className="dim">{dateAndTime(changedAt)}</span>
          )}
        </button>
      </div>
    </li>
  );
}

export function RecentTraces(): ReactElement {
  const [looks, setLooks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || setLooks((count) => count + 1), REFRESH_MS);
    return () => clearInterval(timer);
  }, []);
  const { data, error } = useLatest(() => engine.recentTraces({ count: MAX_TRACES }), 'recent', looks);
  const taps = data?.filter(({ tap, running }) => tap && running) ?? [];
  const others = data?.filter((trace) => !taps.includes(trace));

  return (
    <>
      {taps.length > 0 && (
        <HomeSection title="Running taps">
          <Rows items={taps} row={traceRow} />
        </HomeSection>
      )}
      <HomeSection
        title="Recent traces"
        actions={
          <>
            <Button variant="quiet" icon={FolderOpen} onClick={chooseTrace}>
              Open a trace…
            </Button>
            <Button variant="quiet" icon={ClipboardPaste} onClick={() => showFilesDialog('paste')}>
              Paste lines…
            </Button>
            <Button variant="quiet" icon={Radio} onClick={() => showFilesDialog('tap')}>
              Tap a host…
            </Button>
          </>
        }
      >
        {error && <p className="home-none tone-error">{error}</p>}
        {others?.length === 0 && (
          <p className="home-none dim">
            Each connection is recorded and listed here. You can also drop a trace or a log.
          </p>
        )}
        {others && <Rows items={others} row={traceRow} />}
      </HomeSection>
    </>
  );
}
