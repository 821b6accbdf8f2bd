import type { JsonObject } from '#core/base/json/value.ts';
import { runNow } from '#core/base/slices.ts';
import type { TransportKind } from '#core/protocol/events.ts';
import type { TraceModel } from '#core/protocol/model.ts';
import type { ParsedFrame } from '#core/protocol/parsed-frame.ts';
import { LATEST_LEGACY, type Revision } from '#core/protocol/revisions.ts';
import type { Validate } from '../schema/verdict.ts';
import { Backlog, type Job, runJobs } from './backlog.ts';
import { Blame, ENVELOPE_ONLY } from './blame.ts';
import { Check, type CheckContext, type Rule, RuleSet } from './check.ts';
import { type Conversation, Conversations, revisionNamedBy } from './conversation.ts';
import { type Finding, FindingStore, type Occurrence } from './finding-store.ts';
import { RULES, ruleOf } from './index.ts';
import { findingIn } from './recorded-finding.ts';
import { appliesIn, isAtLeast, type Level, levelIn } from './rule.ts';
import { checkShape } from './shapes/messages.ts';
import { checkSourceText } from './source-text.ts';
import { getOrCreate } from './state.ts';

export type { Finding };

export interface FindingsOptions {
  /** Rule ids, or areas such as `sse/*`. */
  off?: readonly string[];
  /** Rules below this level do not run. */
  least?: Level;
}

/** A message up to this size is checked as it arrives, which takes a fraction of a millisecond. */
const SMALL_MESSAGE = 8 * 1024;
const ENVELOPE_RULE =
  /^framing\/|^jsonrpc\/(?:version|result-xor-error|error-shape|extra-member|id-altered|duplicate-response)$/;
const NO_MESSAGE: JsonObject = {};

const covers = (pattern: string, id: string): boolean =>
  pattern.endsWith('/*') ? id.startsWith(pattern.slice(0, -1)) : pattern === id;

/** Those of `patterns` that name no rule, so that a typing error can be refused. */
export const unknownRules = (patterns: readonly string[]): string[] =>
  patterns.filter((pattern) => !RULES.some(({ id }) => covers(pattern, id)));

function* runPasses(check: Check): Job {
  yield checkShape(check);
  yield checkSourceText(check);
}

/** Runs the rules on a trace as it grows. Make it before the first frame is added. */
export class Findings extends FindingStore {
  readonly #options: FindingsOptions;
  readonly #context: CheckContext;
  readonly #conversations = new Conversations();
  readonly #blame = new Blame();
  readonly #backlog = new Backlog();
  readonly #dispatches = new Map<string, RuleSet>();
  #lastDispatch: { agreed: Revision | undefined; transport: string; dispatch: RuleSet } | undefined;
  #validating: Promise<unknown> | undefined;
  #closed = false;
  readonly #stopObserving: () => void;

  constructor(model: TraceModel, options: FindingsOptions = {}) {
    super(model, options.least ?? 'hint');
    this.#options = options;
    this.#context = { model, store: this, withValidator: (job, bytes) => this.#withValidator(job, bytes) };
    this.#stopObserving = model.observe((parsed) => this.#observe(parsed));
  }

  /** Whether a rule is switched on, and holds in that revision. */
  runs(id: string, revision: Revision | undefined): boolean {
    const rule = ruleOf(id);
    return (!revision || appliesIn(rule, revision)) && this.#wants(rule, revision);
  }

  /** For checks that run apart from the rules. Does nothing unless the rule `runs`. */
  report(id: string, report: Occurrence): void {
    const revision = report.revision ?? this.#context.model.runOf(report.frame).revision;
    if (this.runs(id, revision)) this.add(ruleOf(id), { ...report, revision });
  }

  /** Finishes now the checks that were put off, but for those that wait for the validator to load. */
  settle(): void {
    this.#backlog.drainNow();
  }

  /** Waits for all the checks that were put off, without holding up other work. */
  async finish(): Promise<void> {
    await this.#backlog.drain();
    await this.#validating;
    await this.#backlog.drain();
  }

  /** Stops checking, and drops the checks that were put off. */
  close(): void {
    this.#closed = true;
    this.#stopObserving();
    this.#backlog.clear();
  }

  #withValidator(job: (validate: Validate) => Job, bytes: number): void {
    const loading = import('#core/analysis/schema/validate.ts').then(
      ({ validate }) => this.#closed || this.#backlog.add([job(validate)], bytes),
    );
    this.#validating = Promise.all([this.#validating, loading]).then(() => {});
  }

  #wants(rule: Rule, revision: Revision | undefined): boolean {
    const { off = [], least = 'hint' } = this.#options;
    return isAtLeast(levelIn(rule, revision ?? LATEST_LEGACY), least) && !off.some((each) => covers(each, rule.id));
  }

  #passiveRules(transport: TransportKind, revision: Revision): Rule[] {
    return RULES.filter(
      (rule) => !rule.probe && rule.over?.includes(transport) !== false && this.#wants(rule, revision),
    );
  }

  #dispatchFor({ run }: ParsedFrame, conversation: Conversation, asked: JsonObject | undefined): RuleSet {
    const agreed = (conversation.whole && conversation.revision) || (revisionNamedBy(asked) ?? conversation.revision);
    const { transport } = run.target;
    const last = this.#lastDispatch;
    if (last && last.agreed === agreed && last.transport === transport) return last.dispatch;
    const revision = agreed ?? (transport === 'stdio' ? '2024-11-05' : '2025-03-26');
    const dispatch = getOrCreate(
      this.#dispatches,
      `${agreed} ${transport}`,
      () => new RuleSet(this.#passiveRules(transport, revision), revision, agreed === undefined),
    );
    this.#lastDispatch = { agreed, transport, dispatch };
    return dispatch;
  }

  #envelopeRules({ run }: ParsedFrame): RuleSet {
    const rules = this.#passiveRules(run.target.transport, LATEST_LEGACY).filter(({ id }) => ENVELOPE_RULE.test(id));
    return new RuleSet(rules, LATEST_LEGACY, true);
  }

  #observe(parsed: ParsedFrame): void {
    const { frame, kind } = parsed;
    if (kind === 'stderr') return;
    const noted = kind === 'event' ? findingIn(parsed) : undefined;
    if (noted) this.report(noted.rule, noted);
    const conversation = this.#conversations.follow(parsed);
    const blamed = this.#blame.topicOf(parsed, conversation);
    if (!blamed) return;
    const topic = blamed === ENVELOPE_ONLY ? kind : blamed;

    const asked = ((kind !== 'result' && parsed.stream?.exchanges[0]) || parsed.exchange)?.params;
    const dispatch =
      blamed === ENVELOPE_ONLY ? this.#envelopeRules(parsed) : this.#dispatchFor(parsed, conversation, asked);
    const check = new Check(this.#context, parsed, conversation, dispatch, asked);
    for (const { rule, handler } of dispatch.of(topic, parsed.method ?? parsed.event?.type)) {
      check.rule = rule;
      handler(check, parsed.message ?? NO_MESSAGE);
    }
    check.rule = undefined;

    // Results keep their order, as a read is compared with the list before it.
    const waits = parsed.payload.length > SMALL_MESSAGE || (kind === 'result' && !this.#backlog.isEmpty);
    if ((parsed.message || kind === 'batch') && topic === kind) {
      if (waits) check.later(runPasses);
      else {
        checkShape(check);
        checkSourceText(check);
      }
    }
    if (!check.jobs) return;
    if (waits) this.#backlog.add(check.jobs, Math.max(frame.bytes.length, SMALL_MESSAGE));
    else runNow(runJobs(check.jobs));
  }
}
