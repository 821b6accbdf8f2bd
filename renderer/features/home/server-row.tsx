import { Ban, Ellipsis, Globe, SquareTerminal } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { oneLine } from '#core/base/display.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import { Menu, type MenuItem } from '#renderer/ui/menu.tsx';
import { attempt } from '#renderer/ui/toast.ts';
import { showDialog } from './store.ts';

interface ServerRowProps {
  name?: string;
  /** Absent for an entry that cannot be used. */
  config?: ServerConfig;
  summary?: string;
  /** Short facts at the right. */
  aside?: ReactNode;
  savedAs?: string;
  /** Added after Edit and Export. */
  actions?: MenuItem[];
  onOpen(config: ServerConfig): unknown;
  /** Lines under the row. */
  children?: ReactNode;
}

export function ServerRow(props: ServerRowProps): ReactElement {
  const { name, config, summary = '', aside, savedAs, actions = [], onOpen, children } = props;
  const Icon = !config ? Ban : 'url' in config ? Globe : SquareTerminal;
  return (
    <li>
      <div className="server-row">
        <button
          type="button"
          data-stop
          disabled={!config}
          title={oneLine(summary, 2000)}
          onClick={() => config && attempt(() => onOpen(config))}
        >
          <Icon aria-hidden />
          {name !== undefined && <span className="server-name clip">{oneLine(name)}</span>}
          <code className={`grow clip ${name === undefined ? '' : 'dim'}`}>{oneLine(summary)}</code>
          {aside}
        </button>
        {config && (
          <Menu
            icon={Ellipsis}
            label={`Actions for ${oneLine(name ?? summary, 60)}`}
            items={[
              { label: savedAs ? 'Edit…' : 'Edit or save…', run: () => showDialog({ kind: 'edit', config, savedAs }) },
              {
                label: 'Export for a host…',
                disabled: config.transport === 'demo',
                run: () => showDialog({ kind: 'export', config }),
              },
              ...actions,
            ]}
          />
        )}
      </div>
      {children}
    </li>
  );
}
