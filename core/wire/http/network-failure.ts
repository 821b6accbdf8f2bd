import { messageOf } from '#core/text/display.ts';

export interface NetworkFailure {
  stage: 'DNS' | 'TCP' | 'TLS' | 'HTTP';
  cause: string;
}

/** How far the connection had come. */
export type Reached = 'nothing' | 'socket' | 'ready';

export function describeNetworkFailure(thrown: unknown, url: URL, reached: Reached): NetworkFailure {
  const error = (thrown instanceof AggregateError ? thrown.errors[0] : thrown) as NodeJS.ErrnoException;
  const { code } = error;
  if (error.syscall === 'getaddrinfo') {
    return { stage: 'DNS', cause: `DNS: ${url.hostname} could not be resolved (${code}). Check the host name.` };
  }
  if (reached === 'nothing') {
    const cause =
      code === 'ECONNREFUSED'
        ? `TCP: ${url.host} refused the connection. Is the server running, and on this port?`
        : `TCP: no connection to ${url.host} (${messageOf(error)}).`;
    return { stage: 'TCP', cause };
  }
  if (reached === 'socket') return { stage: 'TLS', cause: `TLS: ${messageOf(error)} (${code}).` };
  const cause = code?.startsWith('HPE_')
    ? `HTTP: ${url.host} did not answer in HTTP/1.1 (${messageOf(error)}).`
    : `HTTP: ${url.host} closed the connection before any response (${code ?? messageOf(error)}).`;
  return { stage: 'HTTP', cause };
}
