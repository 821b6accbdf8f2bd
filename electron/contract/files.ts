import { z } from 'zod';
import { serverConfig } from '#core/config/config-schema.ts';
import type { TapSetup } from '#core/jobs/tap/setup.ts';
import type { RecentTrace } from '#core/trace/recent-list.ts';
import { call, tab } from './call.ts';

const format = z.enum(['sonde', 'jsonl', 'har']);
export type ExportFormat = z.infer<typeof format>;

export const fileCalls = {
  /** Gives the tab's id. A trace that is open and still being written keeps its tab. */
  openTraceFile: call({ path: z.string() }).returns<number>(),
  openTraceText: call({ text: z.string() }).returns<number>(),
  /** Answers once the file has been read: the frame that a failed test points to, if any. */
  frameToShow: call({ tab }).returns<number | undefined>(),
  saveTrace: call({ tab, path: z.string(), format }).returns(),
  recentTraces: call({ count: z.number().int().positive() }).returns<RecentTrace[]>(),
  tapSetup: call({ config: serverConfig, port: z.number().int().min(1).max(65535) }).returns<TapSetup>(),
};
