import { useLayoutEffect, useRef, useState } from 'react';
import { messageOf } from '#core/base/display.ts';

export interface Latest<Value> {
  /** The last answer. While `stale`, it belongs to an earlier key. */
  data: Value | undefined;
  /** `data`, unless it is stale. */
  fresh: Value | undefined;
  error: string | undefined;
  stale: boolean;
}

/**
 * Calls `load` whenever `key` or `version` changes, with at most one call under way, so that a flood of changes never
 * queues up. Without `load`, nothing is loaded. An answer that is the `same` as the last causes no render.
 */
export function useLatest<Value>(
  load: (() => Promise<Value>) | undefined,
  key: string,
  version: unknown = 0,
  same: (a: Value, b: Value) => boolean = Object.is,
): Latest<Value> {
  const [answer, setAnswer] = useState<{ key: string; data?: Value; error?: string }>();
  const queue = useRef<{ busy: boolean; next?: () => Promise<void>; last?: typeof answer }>({ busy: false });
  // biome-ignore lint/correctness/useExhaustiveDependencies: `key` and `version` stand for what `load` depends on
  useLayoutEffect(() => {
    const state = queue.current;
    const take = (next: { data?: Value; error?: string }): void => {
      const { last } = state;
      if (last?.key === key && last.error === next.error && same(last.data as Value, next.data as Value)) return;
      state.last = { key, ...next };
      setAnswer(state.last);
    };
    state.next =
      load &&
      (() =>
        load().then(
          (data) => take({ data }),
          (error: unknown) => take({ error: messageOf(error) }),
        ));
    const drain = async (): Promise<void> => {
      state.busy = true;
      for (let run = state.next; run; run = state.next) {
        state.next = undefined;
        await run();
      }
      state.busy = false;
    };
    if (!state.busy) void drain();
    return () => {
      state.next = undefined;
    };
  }, [key, version, load === undefined]);
  if (!load) return { data: undefined, fresh: undefined, error: undefined, stale: false };
  const stale = answer?.key !== key;
  return { data: answer?.data, fresh: stale ? undefined : answer?.data, error: answer?.error, stale };
}
