import type { ReactElement } from 'react';
import { Button, type ButtonProps } from '#renderer/ui/button.tsx';
import { selectFrame } from './selection.ts';

/** Selects a frame in the trace. Without children, it reads "Frame N". */
export const FrameLink = ({ tab, frame, ...button }: ButtonProps & { tab: number; frame: number }): ReactElement => (
  <Button variant="link" {...button} onClick={() => selectFrame(tab, frame)}>
    {button.children ?? `Frame ${frame}`}
  </Button>
);
