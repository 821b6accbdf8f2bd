import type { Rule } from '../check.ts';
import { featureProbeRules } from './features.ts';
import { httpProbeRules } from './http.ts';
import { lifecycleProbeRules } from './lifecycle.ts';
import { listProbeRules } from './lists.ts';

/** The checks of core/checks/audit report these. */
export const probeRules: Rule[] = [...listProbeRules, ...featureProbeRules, ...lifecycleProbeRules, ...httpProbeRules];
