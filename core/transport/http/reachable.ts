import { setTimeout as delay } from 'node:timers/promises';
import type { Network } from './network.ts';
import type { NetworkFailure } from './network-failure.ts';

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 2000;

/** Waits until the server accepts connections again, without recording each try. Rejects on abort. */
export async function untilReachable(url: URL, signal: AbortSignal, network: Network): Promise<void> {
  for (let wait = FIRST_WAIT_MS; ; wait = Math.min(wait * 1.5, LONGEST_WAIT_MS)) {
    await delay(wait, undefined, { signal });
    const listens = await network.open(url, { signal }).then(
      (socket) => Boolean(socket.destroy()),
      // A TLS failure means that the server is listening. The next connection reports the failure.
      ({ stage }: NetworkFailure) => stage === 'TLS',
    );
    signal.throwIfAborted();
    if (listens) return;
  }
}
