import type { ReactNode } from 'react';
import { Lines } from '../lines.tsx';
import type { ViewProps } from '../viewer.ts';

export const Changes = (props: ViewProps): ReactNode =>
  props.previous && (
    <Lines {...props} label="Changes" layout={{ kind: 'diff', columns: props.columns, before: props.previous }} />
  );
