import type { ComponentProps, ReactElement } from 'react';
import { Button, type ButtonProps } from '#renderer/ui/button.tsx';

export const MetaToggle = (props: ButtonProps): ReactElement => (
  <Button variant="quiet" className="mono" {...props}>
    _meta
  </Button>
);

export const MetaField = (props: ComponentProps<'input'>): ReactElement => (
  <div className="toolbar">
    <input className="grow mono" aria-label="_meta" placeholder='{"example.com/tenant": "acme"}' {...props} />
  </div>
);
