import { z } from 'zod';
import { call, frame, tab } from './call.ts';

export interface ReloadState {
  /** The paths being watched, once the watcher is ready. */
  watching: string[];
  /** Why a change may not restart the server. */
  warning?: string;
  /** Set when a file change started the current connection. */
  reload?: {
    /** The connection's first frame. */
    frame: number;
    files: string[];
    phase: 'starting' | 'failed' | 'ready';
    /** How the server differs from before, once every list has been fetched again. */
    summary?: string;
    changed?: boolean;
  };
}

export const reloadCalls = {
  reloadState: call({ tab }).returns<ReloadState>(),
  /** Repeats the last read of that URI, template or frame, unless this connection has read or watches it. */
  repeatRead: call({
    tab,
    uri: z.string().optional(),
    template: z.string().optional(),
    frame: frame.optional(),
  }).returns(),
};
