import { type ReactElement, type ReactNode, startTransition, useState } from 'react';
import { formatCount } from '#core/base/display.ts';
import { Button } from '#renderer/ui/button.tsx';

const FIRST_ROWS = 8;
const MORE_ROWS = 25;

export function HomeSection(props: { title: string; actions?: ReactNode; children: ReactNode }): ReactElement {
  return (
    <section className="home-section" aria-label={props.title}>
      <header>
        <h2 className="grow">{props.title}</h2>
        {props.actions}
      </header>
      {props.children}
    </section>
  );
}

export function Rows<Item>(props: { items: Item[]; row(item: Item, index: number): ReactElement }): ReactElement {
  const { items, row } = props;
  const [shown, setShown] = useState(FIRST_ROWS);
  return (
    <ul className="home-rows">
      {items.slice(0, shown).map(row)}
      {items.length > shown && (
        <li>
          <Button
            variant="quiet"
            className="dim"
            data-stop
            onClick={() => startTransition(() => setShown(shown + MORE_ROWS))}
          >
            Show more ({formatCount(items.length - shown)} left)
          </Button>
        </li>
      )}
    </ul>
  );
}
