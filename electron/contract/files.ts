import { z } from 'zod';
import { serverConfig } from '#core/config/config-schema.ts';
import type { TapSetup } from '#core/jobs/tap/setup.ts';
import type { RecentTrace } from '#core/trace/recent-list.ts';
import { call } from './call.ts';
import { tabId as tab } from './source.ts';

const EXPORT_FORMATS = ['sonde', 'jsonl', 'har'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export const fileCalls = {
  /** A trace that is being written, and is open already, gives the tab that it has. */
  openTraceFile: call(z.object({ path: z.string() })).returns<number>(),
  openTraceText: call(z.object({ text: z.string() })).returns<number>(),
  /** Answers once the file has been read: the frame that a failed test points to, if any. */
  frameToShow: call(z.object({ tab })).returns<number | undefined>(),
  saveTrace: call(z.object({ tab, path: z.string(), format: z.enum(EXPORT_FORMATS) })).returns(),
  recentTraces: call(z.object({ count: z.number().int().positive() })).returns<RecentTrace[]>(),
  tapSetup: call(z.object({ config: serverConfig, port: z.number().int().min(1).max(65535) })).returns<TapSetup>(),
};
