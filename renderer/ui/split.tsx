import { Fragment, type ReactElement, type ReactNode } from 'react';
import { Group, Panel, Separator, useDefaultLayout } from 'react-resizable-panels';

const sizes = new Map(Object.entries(window.desktop.sizes));

const storage = {
  getItem: (name: string): string | null => sizes.get(name) ?? null,
  setItem(name: string, value: string): void {
    sizes.set(name, value);
    window.desktop.rememberSize(name, value);
  },
};

interface SplitProps {
  /** The layout is remembered under this name. */
  id: string;
  orientation?: 'horizontal' | 'vertical';
  /** `share` is a percentage. */
  parts: { id: string; share: number; content: ReactNode }[];
}

/** Parts side by side or stacked. Dragging a divider, or Enter on it, collapses one. */
export function Split({ id, orientation = 'horizontal', parts }: SplitProps): ReactElement {
  const { defaultLayout, onLayoutChanged } = useDefaultLayout({ id, storage });
  return (
    <Group
      id={id}
      className="grow"
      orientation={orientation}
      defaultLayout={defaultLayout}
      onLayoutChanged={onLayoutChanged}
    >
      {parts.map((part, position) => (
        <Fragment key={part.id}>
          {position > 0 && (
            <Separator className="splitter" aria-label={`Resize ${parts[position - 1]?.id} and ${part.id}`} />
          )}
          <Panel
            id={`${id}-${part.id}`}
            defaultSize={`${part.share}%`}
            minSize={orientation === 'horizontal' ? 140 : 56}
            collapsible
            style={{ overflow: 'hidden' }}
          >
            {part.content}
          </Panel>
        </Fragment>
      ))}
    </Group>
  );
}

export function forgetSplits(): void {
  for (const name of sizes.keys()) window.desktop.rememberSize(name);
  sizes.clear();
}
