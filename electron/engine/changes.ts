import { changeKey, type Topic } from '#electron/contract/topics.ts';

/** The minimum time between notices: about one screen refresh when the user is waiting, and longer otherwise. */
const URGENT_GAP_MS = 12;
const USUAL_GAP_MS = 100;
/** Rows that come faster than anyone can read are drawn less often, which leaves the processor to the engine. */
const FLOOD_GAP_MS = 250;
const FLOOD_FRAMES = 200;

/** Batches what changed into notices for the window. */
export class Changes {
  onNotice: ((keys: string[]) => void) | undefined;
  /** Polled just before each notice, so that a flood costs nothing per frame. */
  readonly sources = new Set<() => void>();
  readonly #keys = new Set<string>();
  #lastNotice = 0;
  #frames = 0;
  #flooding = false;
  #gap = Number.POSITIVE_INFINITY;
  #cancel: (() => void) | undefined;

  touch(topic: Topic, tab?: number): void {
    this.#keys.add(changeKey(topic, tab));
    this.schedule(true);
  }

  /** Called for each frame. `urgent` says that the user is waiting for it. */
  count(urgent: boolean): void {
    this.#frames++;
    this.schedule(urgent);
  }

  schedule(urgent: boolean): void {
    const gap = urgent ? URGENT_GAP_MS : this.#flooding ? FLOOD_GAP_MS : USUAL_GAP_MS;
    if (gap >= this.#gap) return;
    this.#gap = gap;
    this.#cancel?.();
    const wait = this.#lastNotice + gap - performance.now();
    if (wait > 0) {
      const timer = setTimeout(() => this.#notice(), wait);
      this.#cancel = () => clearTimeout(timer);
    } else {
      const immediate = setImmediate(() => this.#notice());
      this.#cancel = () => clearImmediate(immediate);
    }
  }

  #notice(): void {
    for (const source of this.sources) source();
    this.#cancel?.();
    this.#gap = Number.POSITIVE_INFINITY;
    this.#lastNotice = performance.now();
    this.#flooding = this.#frames > FLOOD_FRAMES;
    this.#frames = 0;
    if (this.#keys.size > 0) this.onNotice?.([...this.#keys]);
    this.#keys.clear();
  }
}
