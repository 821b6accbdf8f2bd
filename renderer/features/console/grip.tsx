import { type ReactElement, useState } from 'react';

const KEY_STEP = 24;

/** A handle on its parent's top edge, which resizes the parent. */
export function Grip({ onResize }: { onResize(height: number): void }): ReactElement {
  const [share, setShare] = useState(36);
  const resize = (grip: HTMLElement, height: (box: DOMRect) => number): void => {
    const wanted = height((grip.parentElement as HTMLElement).getBoundingClientRect());
    setShare(Math.round((100 * wanted) / window.innerHeight));
    onResize(wanted);
  };
  return (
    <hr
      className="console-grip"
      tabIndex={0}
      aria-label="Resize the console"
      aria-valuenow={share}
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onPointerMove={({ currentTarget, pointerId, clientY }) => {
        if (currentTarget.hasPointerCapture(pointerId)) resize(currentTarget, ({ bottom }) => bottom - clientY);
      }}
      onKeyDown={({ currentTarget, key }) => {
        const step = { ArrowUp: KEY_STEP, ArrowDown: -KEY_STEP }[key];
        if (step) resize(currentTarget, ({ height }) => height + step);
      }}
    />
  );
}
