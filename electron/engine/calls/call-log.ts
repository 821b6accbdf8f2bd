import { oneLine } from '#core/base/display.ts';
import { at, type JsonObject, objectAt, stringAt } from '#core/base/json/value.ts';
import type { Exchange } from '#core/protocol/exchange.ts';
import { createdTask, hasEnded, TASK_NOTIFICATIONS, taskOutcome } from '#core/protocol/extensions/tasks/tasks.ts';
import type { ParsedFrame } from '#core/protocol/parsed-frame.ts';

const MOST_PAST_CALLS = 30;

export interface TaskRecord {
  id: string;
  call: Exchange;
  status: string;
  message?: string;
  frame: number;
  polls: number;
  cancelAsked: boolean;
  /** The reply that holds its result or error, as if `call` had got it. */
  outcome?: Exchange;
}

/** The recent calls and prompts of a trace, with their rounds and tasks. Like the model, it comes from frames alone. */
export class CallLog {
  /** The last round of each, oldest first, by method and name. */
  readonly #recent = new Map<string, Exchange[]>();
  readonly #taskOfCall = new WeakMap<Exchange, TaskRecord>();
  readonly #tasks = new Map<string, TaskRecord>();
  readonly #stops = new Map<number, string>();

  recent(method: string, name: string): readonly Exchange[] {
    return this.#recent.get(`${method} ${name}`) ?? [];
  }

  taskOf(call: Exchange): TaskRecord | undefined {
    return this.#taskOfCall.get(call);
  }

  /** Why Sonde went no further after the reply to this request. */
  stopOf({ request }: Exchange): string | undefined {
    return this.#stops.get(request);
  }

  observe(parsed: ParsedFrame): void {
    const { event, exchange, kind, method, message } = parsed;
    if (event?.type === 'give-up' && !exchange) this.#stops.set(event.request, event.cause);
    else if (event?.type === 'connect') this.#tasks.clear();
    else if (kind === 'notification' && TASK_NOTIFICATIONS.includes(method) && parsed.frame.direction === 'in')
      this.#update(this.#tasks.get(stringAt(message, 'params', 'taskId') ?? ''), at(message, 'params'), parsed.index);
    else if (exchange?.direction !== 'out') return;
    else if (kind === 'request') this.#onRequest(exchange);
    else if (parsed.pairing === 'answer') this.#onReply(exchange, message);
  }

  #onRequest(exchange: Exchange): void {
    const { method, subject, continues } = exchange;
    if (method !== 'tools/call' && method !== 'prompts/get') return;
    const key = `${method} ${subject}`;
    const others = (this.#recent.get(key) ?? []).filter((each) => each !== continues);
    this.#recent.set(key, [...others.slice(1 - MOST_PAST_CALLS), exchange]);
  }

  #onReply(exchange: Exchange, message: JsonObject | undefined): void {
    const { method, subject = '', response } = exchange;
    const created = method === 'tools/call' && createdTask(message?.result);
    if (created) {
      const task = { id: created.taskId, call: exchange, status: '', frame: response, polls: 0, cancelAsked: false };
      this.#tasks.set(task.id, task);
      this.#taskOfCall.set(exchange, task);
      this.#update(task, created, response);
    }
    const task = method.startsWith('tasks/') ? this.#tasks.get(subject) : undefined;
    if (!task) return;
    if (method === 'tasks/get') task.polls++;
    if (method === 'tasks/cancel') task.cancelAsked = exchange.state === 'ok';
    if (method !== 'tasks/result') this.#update(task, objectAt(message, 'result'), response);
    if (method !== 'tasks/get' && method !== 'tasks/result') return;
    task.outcome ??= taskOutcome(task.call, exchange, message)?.exchange;
    if (task.outcome && !hasEnded(task.status)) {
      const failed = task.outcome.state === 'error' || task.outcome.toolError;
      this.#update(task, { status: failed ? 'failed' : 'completed' }, response);
    }
  }

  #update(task: TaskRecord | undefined, state: unknown, frame: number): void {
    const status = stringAt(state, 'status');
    if (!task || status === undefined) return;
    const message = stringAt(state, 'statusMessage');
    Object.assign(task, { status: oneLine(status, 40), message: message && oneLine(message), frame });
  }
}
