import type { Finding } from '#core/analysis/rules/findings.ts';
import { call, tab } from './call.ts';

export const findingCalls = {
  findings: call({ tab }).returns<Finding[]>(),
};
