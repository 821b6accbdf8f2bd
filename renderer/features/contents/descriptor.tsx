import { ChevronDown, ChevronUp } from 'lucide-react';
import type { ReactElement } from 'react';
import { formatSize, oneLine, visible } from '#core/base/display.ts';
import { arrayAt, numberAt, stringAt } from '#core/base/json/value.ts';
import type { ListName } from '#core/protocol/lists.ts';
import type { EntryView } from '#electron/contract/catalogue.ts';
import { ListIcon } from '#renderer/features/catalogue/catalogue-line.tsx';
import { toneOfLevel } from '#renderer/features/findings/level.tsx';
import { JsonView } from '#renderer/features/viewers/index.ts';
import { selectFrame } from '#renderer/services/selection.ts';
import { createTabStore } from '#renderer/services/tabs.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Notice } from '#renderer/ui/notice.tsx';

const LONGEST_DESCRIPTION = 4000;
const LARGEST_ICON = 200_000;
const MAX_PROBLEMS = 3;

const view = createTabStore({ expanded: false });

/** Only an icon that came inline is shown, since nothing remote is loaded. */
const inlineIcon = (entry: unknown): string | undefined =>
  arrayAt(entry, 'icons')
    ?.map((icon) => stringAt(icon, 'src'))
    .find((src) => src?.startsWith('data:image/') && src.length < LARGEST_ICON);

/** An entry's name, description and problems, as listed. */
export function Descriptor({ tab, list, listed }: { tab: number; list: ListName; listed: EntryView }): ReactElement {
  const { entry, frame, path, problems } = listed;
  const { expanded } = view.use(tab);
  const icon = inlineIcon(entry);
  const [name, title, description, mimeType] = ['name', 'title', 'description', 'mimeType'].map((key) =>
    stringAt(entry, key),
  );
  const size = numberAt(entry, 'size');
  const facts = [title && name, mimeType, size !== undefined && formatSize(size)];
  return (
    <div className="descriptor">
      <div className="descriptor-title">
        {icon ? <img src={icon} alt="" width={16} height={16} /> : <ListIcon list={list} />}
        <h3 className="clip">{oneLine(title ?? name ?? 'Unnamed')}</h3>
        <span className="clip dim grow">{oneLine(facts.filter(Boolean).join(' · '))}</span>
        <Button
          variant="quiet"
          icon={expanded ? ChevronUp : ChevronDown}
          aria-expanded={expanded}
          onClick={() => view.set(tab, { expanded: !expanded })}
        >
          All fields
        </Button>
      </div>
      {description && !expanded && (
        <p className="descriptor-text dim">{visible(description.slice(0, LONGEST_DESCRIPTION))}</p>
      )}
      {expanded && (
        <div className="descriptor-fields">
          <JsonView tab={tab} frame={frame} path={path} />
        </div>
      )}
      {problems.slice(0, MAX_PROBLEMS).map(({ level, message }) => (
        <Notice
          key={message}
          tone={toneOfLevel(level)}
          actions={<Button onClick={() => selectFrame(tab, frame)}>Show frame</Button>}
        >
          {message}
        </Notice>
      ))}
    </div>
  );
}
