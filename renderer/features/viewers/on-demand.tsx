import type { ComponentType } from 'react';
import { useLatest } from '#renderer/ui/use-latest.ts';
import type { ViewProps } from './viewer.ts';

/** A view that is loaded when it is first shown. React.lazy would hold back its first paint by up to 300 ms. */
export function onDemand(load: () => Promise<{ default: ComponentType<ViewProps> }>): ComponentType<ViewProps> {
  // biome-ignore lint/correctness/noComponentHookFactories: called once for each view, when the list is made
  return function OnDemand(props) {
    const { data, error } = useLatest(load, '');
    if (error) throw new Error(error);
    return data && <data.default {...props} />;
  };
}
