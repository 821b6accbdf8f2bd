import type { SignedIn } from '#core/transport/auth/credentials.ts';
import type { SignedOut } from '#core/transport/auth/sign-out.ts';
import type { SignInRequest } from '#core/transport/auth/visit.ts';
import type { Certificate } from '#core/transport/http/network-failure.ts';
import { call, tab } from './call.ts';

export interface AuthState {
  hasUrl?: boolean;
  /** The sign-in that is waiting for the user. */
  request?: SignInRequest & { opened: boolean };
  signedIn?: SignedIn;
  untrusted?: Certificate;
}

export const authCalls = {
  authState: call({ tab }).returns<AuthState>(),
  openSignIn: call({ tab }).returns(),
  cancelSignIn: call({ tab }).returns(),
  /** Closes the connection, and revokes and forgets the server's tokens. */
  signOut: call({ tab }).returns<SignedOut>(),
};
