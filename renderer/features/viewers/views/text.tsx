import type { ReactNode } from 'react';
import { Lines } from '../lines.tsx';
import type { ViewProps } from '../viewer.ts';

const textIn =
  (form: 'plain' | 'indented' | 'raw') =>
  (props: ViewProps): ReactNode => (
    <Lines {...props} label="Text" layout={{ kind: 'text', columns: props.columns, form }} />
  );

export const PlainText = textIn('plain');
export const IndentedText = textIn('indented');
export const RawText = textIn('raw');
