import type { Revision } from '#core/protocol/revisions.ts';
import { type Handler, type Handlers, holdsIn, type Rule } from './rule.ts';

export interface Listener {
  /** None for a handler that rules share. */
  rule: Rule | undefined;
  handler: Handler;
}

const NOBODY: Listener[] = [];
const MESSAGE_KINDS = ['request', 'notification', 'result', 'error'];

/** The rules that hold in one revision, filed so that a frame meets only the handlers that want it. */
export class Dispatch {
  readonly revision: Revision;
  /** No revision has been agreed, so `revision` is the most lenient one that could be meant. */
  readonly assumed: boolean;
  readonly rules: Map<string, Rule>;
  readonly #byTopic = new Map<string, Listener[]>();
  readonly #byDetail = new Map<string, Map<string, Listener[]>>();

  constructor(rules: readonly Rule[], revision: Revision, assumed: boolean) {
    this.revision = revision;
    this.assumed = assumed;
    this.rules = new Map(rules.filter((rule) => holdsIn(rule, revision)).map((rule) => [rule.id, rule]));
    for (const rule of this.rules.values()) this.#file(rule, rule.on ?? {});
    const shared = new Set([...this.rules.values()].flatMap((rule) => rule.uses ?? []));
    for (const handlers of shared) this.#file(undefined, handlers);
  }

  /** `detail` is a method, or the type of an event. */
  of(topic: string, detail?: string): Listener[] {
    return (detail && this.#byDetail.get(topic)?.get(detail)) || (this.#byTopic.get(topic) ?? NOBODY);
  }

  #file(rule: Rule | undefined, handlers: Handlers): void {
    for (const [key, handler] of Object.entries(handlers) as [string, Handler][]) {
      const [named = '', detail] = key.split(' ');
      for (const topic of named === 'message' ? MESSAGE_KINDS : [named]) {
        const details = this.#byDetail.get(topic) ?? new Map<string, Listener[]>();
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
