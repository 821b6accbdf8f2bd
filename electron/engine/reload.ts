import { basename } from 'node:path';
import { compareServers, differs } from '#core/analysis/compare/comparison.ts';
import { summarize } from '#core/analysis/compare/report.ts';
import { descriptionsIn } from '#core/analysis/compare/server-description.ts';
import { oneLine } from '#core/base/display.ts';
import { inSlices } from '#core/base/slices.ts';
import type { Exchange } from '#core/protocol/exchange.ts';
import { FLAG } from '#core/protocol/frame.ts';
import { declares, LIST_NAMES } from '#core/protocol/lists.ts';
import type { Run } from '#core/protocol/run.ts';
import { matchesTemplate } from '#core/protocol/uri-template.ts';
import { Reloader } from '#core/session/reload/reloader.ts';
import type { Handlers } from '#electron/contract/call.ts';
import type { ReloadState, reloadCalls } from '#electron/contract/reload.ts';
import type { Engine } from './engine.ts';
import { reread } from './requests.ts';
import type { Tab } from './tab.ts';

type Reload = NonNullable<ReloadState['reload']>;
type Difference = Pick<Reload, 'summary' | 'changed'>;

const MAX_FILES = 100;

const differences = new WeakMap<Run, Difference>();

/** Undefined until every declared list has been fetched again. */
async function differenceOf(tab: Tab, run: Run): Promise<Difference | undefined> {
  const { earlier, latest } = descriptionsIn(tab.trace);
  if (differences.has(run) || !earlier || latest?.run !== run) return differences.get(run);
  if (LIST_NAMES.some((list) => declares(run, list) && (latest.lists[list]?.state ?? 'loading') === 'loading'))
    return undefined;
  const sections = await inSlices(compareServers(earlier, latest));
  differences.set(run, { summary: summarize(sections), changed: differs(sections) });
  return differences.get(run);
}

async function reloadOf(tab: Tab, { last }: Reloader): Promise<Reload | undefined> {
  const { run } = tab.trace.model;
  if (last?.run !== run || run.state === 'stopping' || run.state === 'closed') return undefined;
  const phase = run.state === 'failed' ? 'failed' : run.state === 'ready' ? 'ready' : 'starting';
  const files = last.files.slice(0, MAX_FILES).map((path) => oneLine(basename(path), 80));
  return { frame: run.firstFrame, files, phase, ...(phase === 'ready' && (await differenceOf(tab, run))) };
}

const isUsersRead = ({ method, direction, flags }: Exchange): boolean =>
  method === 'resources/read' && direction === 'out' && !(flags & (FLAG.probe | FLAG.irregular));

export function reloadHandlers(engine: Engine): Handlers<typeof reloadCalls> {
  const reloaderOf = engine.perTab((tab) => {
    const reloader = tab.connection && new Reloader(tab.connection, () => tab.touch('reload'));
    tab.session.onClose.add(() => void reloader?.close());
    return reloader;
  });
  return {
    async reloadState({ tab }) {
      const reloader = reloaderOf(tab);
      if (!reloader) return { watching: [] };
      const { watching, warning } = reloader;
      return { watching, warning: warning && oneLine(warning, 500), reload: await reloadOf(engine.tab(tab), reloader) };
    },
    async repeatRead({ tab, uri, template, frame }) {
      const session = engine.server(tab);
      const { model } = session.trace;
      const wanted = frame === undefined ? uri : model.exchangeOf(frame)?.subject;
      const fits = (subject: string): boolean => (template ? matchesTemplate(template, subject) : subject === wanted);
      const read = model.pairing.exchanges.findLast((each) => isUsersRead(each) && fits(each.subject ?? ''));
      // A watched resource is read again with its subscription, and a second read would hide the difference.
      if (read?.subject === undefined || read.run === model.run || model.watches.byUri.has(read.subject)) return;
      if (!model.run.manual) await reread(session, read.subject);
    },
  };
}
