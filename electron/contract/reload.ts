import { z } from 'zod';
import { call, frame, tab } from './call.ts';

export interface ReloadState {
  /** The paths being watched, once the watcher is ready. */
  watching: string[];
  /** Why a change may not restart the server. */
  warning?: string;
  /** Set while the connection is one that a change of files began. */
  reload?: {
    /** Its first frame. */
    frame: number;
    files: string[];
    phase: 'starting' | 'failed' | 'ready';
    /** How what the server offers differs, once it is all listed again. */
    summary?: string;
    changed?: boolean;
  };
}

export const reloadCalls = {
  reloadState: call({ tab }).returns<ReloadState>(),
  /** Repeats the last read of a URI, of a template or in a frame, unless this connection has or will. Nothing else is. */
  repeatRead: call({
    tab,
    uri: z.string().optional(),
    template: z.string().optional(),
    frame: frame.optional(),
  }).returns(),
};
