import type { Revision } from '#core/protocol/revisions.ts';
import type { Handler, Rule, RuleHandler, RuleHandlers, RuleSet } from './check.ts';
import { appliesIn } from './rule.ts';

const NOBODY: RuleHandler[] = [];
const MESSAGE_KINDS = ['request', 'notification', 'result', 'error'];

/** The rules that hold in one revision, filed so that a frame meets only the handlers that want it. */
export class Dispatch implements RuleSet {
  readonly revision: Revision;

  readonly assumed: boolean;
  readonly rules: Map<string, Rule>;
  readonly #byTopic = new Map<string, RuleHandler[]>();
  readonly #byDetail = new Map<string, Map<string, RuleHandler[]>>();

  constructor(rules: readonly Rule[], revision: Revision, assumed: boolean) {
    this.revision = revision;
    this.assumed = assumed;
    this.rules = new Map(rules.filter((rule) => appliesIn(rule, revision)).map((rule) => [rule.id, rule]));
    for (const rule of this.rules.values()) this.#file(rule, rule.on ?? {});
    const shared = new Set([...this.rules.values()].flatMap((rule) => rule.uses ?? []));
    for (const handlers of shared) this.#file(undefined, handlers);
  }

  of(topic: string, detail?: string): RuleHandler[] {
    return (detail && this.#byDetail.get(topic)?.get(detail)) || (this.#byTopic.get(topic) ?? NOBODY);
  }

  #file(rule: Rule | undefined, handlers: RuleHandlers): void {
    for (const [key, handler] of Object.entries(handlers) as [string, Handler][]) {
      const [named = '', detail] = key.split(' ');
      for (const topic of named === 'message' ? MESSAGE_KINDS : [named]) {
        const details = this.#byDetail.get(topic) ?? new Map<string, RuleHandler[]>();
        this.#byDetail.set(topic, details);
        if (detail) details.set(detail, [...this.of(topic, detail), { rule, handler }]);
        else {
          this.#byTopic.set(topic, [...this.of(topic), { rule, handler }]);
          for (const listeners of details.values()) listeners.push({ rule, handler });
        }
      }
    }
  }
}
