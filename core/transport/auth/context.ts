import type { HttpConfig } from '#core/config/server-config.ts';
import type { Recording } from '#core/trace/recording.ts';
import type { HttpRequest, Transmission, TransmitHooks } from '../http/transmit.ts';
import type { Visit } from './visit.ts';

/** What sign-in has of the connection that it is for. */
export interface AuthContext {
  config: HttpConfig;
  recording: Recording;
  send(request: Omit<HttpRequest, 'flags'>, hooks: TransmitHooks): Transmission;
  visit?: Visit;
}

/** One sign-in or sign-out, which `signal` calls off. */
export interface Flow extends AuthContext {
  signal: AbortSignal;
}

/** Its message is a cause in words for the user. */
export class AuthFailure extends Error {}

/** The server's address as a resource: no user, query or fragment, where credentials may be. */
export function resourceOf({ url }: HttpConfig): string {
  const { origin, pathname } = new URL(url);
  return pathname === '/' ? origin : origin + pathname;
}
