import { z } from 'zod';
import { call } from './call.ts';
import { serverConfig } from './server-config.ts';
import type { Snippet } from './servers.ts';
import { tabId as tab } from './source.ts';

export interface RecentTrace {
  path: string;
  name: string;
  /** The command line or URL, without credentials. */
  address: string;
  size: number;
  /** Epoch milliseconds. */
  changedAt: number;
  tap: boolean;
  /** A tap or a window is writing it now. */
  running: boolean;
}

/** How to put a tap between a host and this server. */
export interface TapSetup {
  /** For a URL: the command to keep running in a terminal. */
  command?: string;
  /** One for each host. */
  snippets: Snippet[];
  /** What must be done first for the command to work. */
  warning?: string;
}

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
