import { z } from 'zod';
import { call } from './call.ts';
import { tabId as tab } from './source.ts';

export type Scope = {
  name: string;
  /** Why it is asked for. */
  origin: string;
};

/** The data of a trace's `signed in` note. */
export type SignedIn = {
  issuer: string;
  resource: string;
  clientId: string;
  scopes: Scope[];
  /** When the authorization server named them. */
  granted?: string[];
  /** Epoch milliseconds. */
  expiresAt?: number;
  refreshable: boolean;
  kept: 'keychain' | 'memory';
};

/** The data of a trace's `certificate` note: one that was shown and not trusted. */
export type Certificate = {
  host: string;
  subject: string;
  issuer: string;
  validTo: string;
  /** SHA-256. */
  fingerprint: string;
};

export interface SignInRequest {
  /** It has passed `browsableUrl`. */
  url: string;
  issuer: string;
  scopes: Scope[];
  /** The server wants more scopes than the present token has. */
  stepUp: boolean;
}

export interface SignedOut {
  /** What was done. */
  text: string;
  /** False when a token may still be valid. */
  revoked: boolean;
}

export interface AuthState {
  hasUrl?: boolean;
  /** A sign-in waits for the user. */
  request?: SignInRequest & { opened: boolean };
  signedIn?: SignedIn;
  untrusted?: Certificate;
}

export const authCalls = {
  authState: call(z.object({ tab })).returns<AuthState>(),
  /** Opens the page of the waiting sign-in in the system browser. */
  openSignIn: call(z.object({ tab })).returns(),
  cancelSignIn: call(z.object({ tab })).returns(),
  /** Closes the connection, and revokes and forgets the server's tokens. */
  signOut: call(z.object({ tab })).returns<SignedOut>(),
};
