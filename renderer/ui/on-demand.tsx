import type { ComponentType } from 'react';
import { useLatest } from './use-latest.ts';

/** A component that is loaded when it is first shown. React.lazy would hold back its first paint by up to 300 ms. */
export function onDemand<Props extends object>(load: () => Promise<ComponentType<Props>>): ComponentType<Props> {
  // biome-ignore lint/correctness/noComponentHookFactories: it is called only at module level
  return function OnDemand(props) {
    const { data: Loaded, error } = useLatest(load, '');
    if (error) throw new Error(error);
    return Loaded && <Loaded {...props} />;
  };
}
