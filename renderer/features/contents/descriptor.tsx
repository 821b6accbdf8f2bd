import { ChevronDown, ChevronUp } from 'lucide-react';
import type { ReactElement } from 'react';
import { formatSize, oneLine, visible } from '#core/base/display.ts';
import { arrayAt, numberAt, stringAt } from '#core/base/json/value.ts';
import type { ListName } from '#core/protocol/lists.ts';
import type { EntryView } from '#electron/contract/catalogue.ts';
import { LIST_ICONS } from '#renderer/features/catalogue/catalogue-line.tsx';
import { JsonView } from '#renderer/features/viewers/index.ts';
import { selectFrame } from '#renderer/services/selection.ts';
import { createTabStore } from '#renderer/services/tabs.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Notice } from '#renderer/ui/notice.tsx';

const LONGEST_DESCRIPTION = 4000;
const LARGEST_ICON = 200_000;
const MOST_PROBLEMS = 3;

const view = createTabStore({ expanded: false });

/** Only an icon that came inline is shown, since nothing remote is loaded. */
const inlineIcon = (entry: unknown): string | undefined =>
  arrayAt(entry, 'icons')
    ?.map((icon) => stringAt(icon, 'src'))
    .find((src) => src?.startsWith('data:image/') && src.length < LARGEST_ICON);

/** What the list says of an entry. */
export function Descriptor({
  tab,
  list,
  view: { entry, frame, path, problems },
}: {
  tab: number;
  list: ListName;
  view: EntryView;
}): ReactElement {
  const { expanded } = view.use(tab);
  const Icon = LIST_ICONS[list];
  const icon = inlineIcon(entry);
  const [name, title, description, mimeType] = ['name', 'title', 'description', 'mimeType'].map((key) =>
    stringAt(entry, key),
  );
  const size = numberAt(entry, 'size');
  return (
    <div className="descriptor">
      <div className="descriptor-title">
        {icon ? <img src={icon} alt="" width={16} height={16} /> : <Icon className="dim" aria-hidden />}
        <h3 className="clip">{oneLine(title ?? name ?? 'Unnamed')}</h3>
        <span className="clip dim grow">
          {oneLine(
            [title && name, mimeType, size === undefined ? undefined : formatSize(size)].filter(Boolean).join(' · '),
          )}
        </span>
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
          <JsonView source={{ tab, frame, as: 'json', path: [...path] }} />
        </div>
      )}
      {problems.slice(0, MOST_PROBLEMS).map(({ level, message }) => (
        <Notice
          key={message}
          tone={level === 'hint' ? 'info' : level}
          actions={<Button onClick={() => selectFrame(tab, frame)}>Show frame</Button>}
        >
          {message}
        </Notice>
      ))}
    </div>
  );
}
