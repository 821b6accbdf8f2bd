import type { Check } from './check.ts';
import { framingRules } from './passive/framing.ts';
import { probeRules } from './probes/index.ts';
import type { Handlers, Rule } from './rule.ts';

export const RULES: readonly Rule[] = [...framingRules, ...probeRules];

/** They keep the state that several rules share, whichever of those are switched on. */
export const TRACKERS: readonly Handlers[] = [];

/** Each goes through the whole of a message from the server, for all the rules that need it. */
export const PASSES: readonly ((check: Check) => void)[] = [];

const BY_ID = new Map(RULES.map((rule) => [rule.id, rule]));

export function ruleOf(id: string): Rule {
  const rule = BY_ID.get(id);
  if (!rule) throw new Error(`There is no rule ${id}.`);
  return rule;
}
