import type { Rule } from '../rule.ts';

export const probeRules: Rule[] = [];
