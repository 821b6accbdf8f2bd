import { z } from 'zod';
import type { Copied } from '#core/jobs/copy-as/source.ts';
import { call } from './call.ts';
import { frameIndex, tabId as tab } from './source.ts';

const format = z.enum(['json', 'sonde-posix', 'sonde-powershell', 'curl-posix', 'curl-powershell']);

export const copyCalls = {
  /** Rejects with the reason when the frame has no such form. */
  copyFrame: call(z.object({ tab, frame: frameIndex, format })).returns<Copied>(),
};
