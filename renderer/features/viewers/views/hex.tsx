import type { ReactNode } from 'react';
import { Lines } from '../lines.tsx';
import type { ViewProps } from '../viewer.ts';

export const Hex = (props: ViewProps): ReactNode => (
  <Lines {...props} label="Hex" layout={{ kind: 'hex', columns: props.columns }} />
);
