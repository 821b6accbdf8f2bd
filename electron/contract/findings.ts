import { z } from 'zod';
import type { Finding } from '#core/analysis/rules/findings.ts';
import { call } from './call.ts';
import { frameIndex, tabId } from './source.ts';

export const findingCalls = {
  /** Those of one frame, or else all. */
  findings: call(z.object({ tab: tabId, frame: frameIndex.optional() })).returns<Finding[]>(),
};
