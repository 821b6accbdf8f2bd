import { resolve } from 'node:path';
import { harOf } from '#core/trace/formats/har.ts';
import { jsonLinesOf } from '#core/trace/formats/json-lines.ts';
import { isBeingWritten } from '#core/trace/locks.ts';
import { pruneTraces } from '#core/trace/recent.ts';
import { recentTraces } from '#core/trace/recent-list.ts';
import { saveTrace, writeWhole } from '#core/trace/save.ts';
import type { Trace } from '#core/trace/trace.ts';
import type { Handlers } from '#electron/contract/call.ts';
import type { ExportFormat, fileCalls } from '#electron/contract/files.ts';
import type { Engine } from './engine.ts';
import { openPasted, openTrace } from './open-trace.ts';

/** Long enough to be off the start-up path. */
const FIRST_PRUNE_MS = 5000;
const PRUNE_EVERY_MS = 10 * 60_000;

const WRITERS: Record<ExportFormat, (trace: Trace, path: string, signal: AbortSignal) => Promise<void>> = {
  sonde: saveTrace,
  jsonl: (trace, path, signal) => writeWhole(path, jsonLinesOf(trace), signal),
  har: (trace, path, signal) => writeWhole(path, harOf(trace), signal),
};

export function fileHandlers(engine: Engine): Handlers<typeof fileCalls> {
  setTimeout(() => pruneTraces(), FIRST_PRUNE_MS).unref();
  setInterval(() => pruneTraces(), PRUNE_EVERY_MS).unref();

  return {
    openTraceFile({ path }) {
      // A file that nobody is writing may have been replaced since, as by a test that ran again.
      const tabs = isBeingWritten(path) ? [...engine.tabs.values()] : [];
      return (tabs.find(({ trace }) => trace.path === resolve(path)) ?? openTrace(engine, path)).id;
    },
    openTraceText: ({ text }) => openPasted(engine, text).id,
    frameToShow: ({ tab }) => engine.tab(tab).whenRead,
    async saveTrace({ tab, path, format }) {
      const { trace, onClose } = engine.tab(tab).session;
      const closing = new AbortController();
      const abort = (): void => closing.abort(new Error('Its tab was closed first.'));
      onClose.add(abort);
      await WRITERS[format](trace, path, closing.signal).finally(() => onClose.delete(abort));
    },
    recentTraces: ({ count }) => recentTraces(count),
    async tapSetup({ config, port }) {
      const { tapSetup } = await import('#core/jobs/tap/setup.ts');
      return tapSetup(config, port, await engine.environment());
    },
  };
}
