import type { ReactElement, ReactNode } from 'react';
import { formatCount } from '#core/base/display.ts';
import { Boundary } from './boundary.tsx';

interface PaneProps {
  /** Also the accessible name of the region. */
  title: string;
  count?: number;
  tone?: 'warning' | 'error';
  /** Controls in the title bar. */
  tools?: ReactNode;
  children: ReactNode;
}

export function Pane({ title, count, tone, tools, children }: PaneProps): ReactElement {
  return (
    <section className="pane fill" aria-label={title} tabIndex={-1}>
      <header>
        <h2>{title}</h2>
        {count ? <span className={`badge ${tone ?? ''}`}>{formatCount(count)}</span> : null}
        <span className="grow" />
        {tools}
      </header>
      <Boundary>{children}</Boundary>
    </section>
  );
}
