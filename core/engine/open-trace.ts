import { OpenedTrace } from '#core/trace/opened-trace.ts';
import type { Engine } from './engine.ts';
import type { Tab } from './tab.ts';

/** Gives the tab at once; it fills as the file is read. Nothing in the trace is started. */
export async function openTrace(engine: Engine, path: string): Promise<Tab> {
  const trace = new OpenedTrace(path);
  const tab = engine.addTab(trace);
  void trace.readOn().then(() => {
    tab.notice ??= trace.damage;
  });
  return tab;
}
