import type { Rule } from './check.ts';
import type { Finding } from './finding-store.ts';
import { authRules } from './passive/auth.ts';
import { clientInputRules } from './passive/client-input.ts';
import { contentsRules } from './passive/contents.ts';
import { errorRules } from './passive/errors.ts';
import { exchangeRules } from './passive/exchanges.ts';
import { framingRules } from './passive/framing.ts';
import { hostRules } from './passive/hosts.ts';
import { httpRules } from './passive/http.ts';
import { httpWithSseRules } from './passive/http-with-sse.ts';
import { jsonrpcRules } from './passive/jsonrpc.ts';
import { lifecycleRules } from './passive/lifecycle.ts';
import { loggingRules } from './passive/logging.ts';
import { metaRules } from './passive/meta.ts';
import { cachingRules, paginationRules } from './passive/pagination.ts';
import { progressRules } from './passive/progress.ts';
import { promptRules } from './passive/prompts.ts';
import { resourceRules } from './passive/resources.ts';
import { sseRules } from './passive/sse.ts';
import { subscriptionRules } from './passive/subscriptions.ts';
import { toolResultRules } from './passive/tool-results.ts';
import { toolRules } from './passive/tools.ts';
import { probeRules } from './probes/index.ts';

export const RULES: readonly Rule[] = [
  ...resourceRules,
  ...contentsRules,
  ...framingRules,
  ...jsonrpcRules,
  ...exchangeRules,
  ...errorRules,
  ...metaRules,
  ...lifecycleRules,
  ...httpRules,
  ...sseRules,
  ...httpWithSseRules,
  ...paginationRules,
  ...subscriptionRules,
  ...cachingRules,
  ...loggingRules,
  ...progressRules,
  ...toolRules,
  ...toolResultRules,
  ...promptRules,
  ...clientInputRules,
  ...authRules,
  ...hostRules,
  ...probeRules,
];

const BY_ID = new Map(RULES.map((rule) => [rule.id, rule]));

export function ruleOf(id: string): Rule {
  const rule = BY_ID.get(id);
  if (!rule) throw new Error(`There is no rule ${id}.`);
  return rule;
}

export const isFatal = ({ rule, level }: Finding): boolean => level === 'error' && ruleOf(rule).fatal === true;
