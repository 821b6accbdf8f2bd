import type { SignInRequest } from '#core/contract/auth.ts';

/**
 * Leads the user to the authorization page. `over` aborts when the browser has come back or the sign-in is called
 * off. A rejection ends the sign-in, with its message as the cause.
 */
export type Visit = (request: SignInRequest, over: AbortSignal) => Promise<void>;
