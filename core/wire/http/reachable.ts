import { connect } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 2000;

function accepts({ hostname, port, protocol }: URL, signal: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const host = hostname.replace(/^\[|\]$/g, '');
    const socket = connect({
      host,
      port: Number(port) || (protocol === 'https:' ? 443 : 80),
      timeout: LONGEST_WAIT_MS,
    });
    const finish = (accepted: boolean) => (): void => {
      socket.destroy();
      resolve(accepted && !signal.aborted);
    };
    socket.once('connect', finish(true)).once('error', finish(false)).once('timeout', finish(false));
  });
}

/** Waits until the server takes connections again, without a trace frame for each try. Rejects when called off. */
export async function untilReachable(url: URL, signal: AbortSignal): Promise<void> {
  for (let wait = FIRST_WAIT_MS; ; wait = Math.min(wait * 1.5, LONGEST_WAIT_MS)) {
    await delay(wait, undefined, { signal });
    if (await accepts(url, signal)) return;
  }
}
