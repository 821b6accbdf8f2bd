import { Fragment, type ReactElement, type ReactNode } from 'react';
import { Group, Panel, Separator, useDefaultLayout } from 'react-resizable-panels';

export interface SplitProps {
  /** The layout is remembered under this name. */
  id: string;
  orientation?: 'horizontal' | 'vertical';
  /** `share` is a percentage. */
  parts: { id: string; share: number; content: ReactNode }[];
}

/** Parts side by side or stacked. Dragging a divider, or Enter on it, collapses one. */
export function Split({ id, orientation = 'horizontal', parts }: SplitProps): ReactElement {
  const { defaultLayout, onLayoutChanged } = useDefaultLayout({ id, storage: localStorage });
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
  for (const key of Object.keys(localStorage))
    if (key.startsWith('react-resizable-panels')) localStorage.removeItem(key);
}
