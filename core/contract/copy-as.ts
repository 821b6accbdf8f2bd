import { z } from 'zod';
import { call } from './call.ts';
import { frameIndex, tabId as tab } from './source.ts';

const format = z.enum(['json', 'sonde-posix', 'sonde-powershell', 'curl-posix', 'curl-powershell']);
export type CopyFormat = z.infer<typeof format>;

export interface Copied {
  text: string;
  /** What to know or do before running it. */
  notes: string[];
}

export const copyCalls = {
  /** Rejects with the reason when the frame has no such form. */
  copyFrame: call(z.object({ tab, frame: frameIndex, format })).returns<Copied>(),
};
