import { connect, type Socket } from 'node:net';
import { formatDuration } from '#core/base/display.ts';
import { connectFailure } from './network-failure.ts';
import { hostOf, portOf } from './route.ts';

export interface DialLimits {
  signal?: AbortSignal;
  /** For each stage of opening a socket; 0 for no limit. */
  limitMs: number;
}

/** Waits for one stage of opening a socket. Destroys the socket on failure, timeout or abort. */
export async function stageOf<Result>(
  socket: Socket,
  { signal, limitMs }: DialLimits,
  start: (resolve: (result: Result) => void, reject: (error: Error) => void) => void,
): Promise<Result> {
  const abort = (): void => void socket.destroy(new Error('closed by Sonde'));
  const late = (): void => void socket.destroy(new Error(`no answer in ${formatDuration(limitMs)}`));
  const timer = limitMs > 0 ? setTimeout(late, limitMs) : undefined;
  signal?.addEventListener('abort', abort);
  try {
    return await new Promise<Result>((resolve, reject) => {
      socket.on('error', reject);
      start(resolve, reject);
      if (signal?.aborted) abort();
    });
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  }
}

export async function dial(url: URL, limits: DialLimits): Promise<Socket> {
  const socket = connect({ host: hostOf(url), port: portOf(url), noDelay: true });
  await stageOf(socket, limits, (resolve) => socket.once('connect', resolve)).catch((error: unknown) => {
    throw connectFailure(error, url);
  });
  return socket;
}
