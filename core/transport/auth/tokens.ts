import {
  exchangeAuthorization,
  fetchToken,
  type OAuthClientProvider,
  OAuthError,
  type OAuthTokens,
  refreshAuthorization,
} from '@modelcontextprotocol/client';
import { oneLine } from '#core/base/display.ts';
import { stringAt } from '#core/base/json/value.ts';
import { authorize } from './authorize.ts';
import { listenForCallback } from './callback.ts';
import { type AuthRefusal, describeAuthRefusal } from './challenge.ts';
import { authenticationOf, identifyClient } from './client.ts';
import { AuthFailure, type Flow } from './context.ts';
import { type Authority, GIVE_A_TOKEN, withoutOAuth } from './discovery.ts';
import { type Client, type Grant, settingsOf } from './grants.ts';
import { describeScopes, joinScopes, splitScope } from './scopes.ts';
import { explain, type SignInStep, step } from './step.ts';
import type { Scope } from './visit.ts';

// The three ways to a token: the user's browser, the client's own credentials, and a refresh.

interface Asked {
  client: Client;
  scopes: Scope[];
  /** What a response that names no scope has granted, when not what was asked for. */
  granted?: string[];
}

function grantOf(
  { config }: Flow,
  authority: Authority,
  asked: Asked,
  tokens: OAuthTokens,
  { conclude }: SignInStep,
): Grant {
  const { issuer, resource, metadata } = authority;
  const { access_token: accessToken, refresh_token: refreshToken, expires_in: seconds, token_type: type } = tokens;
  if (type.toLowerCase() !== 'bearer') throw new AuthFailure(`The token's type is ${oneLine(type)}, not Bearer.`);
  if (!/^[!-~]+$/.test(accessToken)) throw new AuthFailure('The access token is empty, or cannot stand in a header.');
  const granted = tokens.scope === undefined ? asked.granted : splitScope(tokens.scope);
  const facts = [
    seconds === undefined ? 'No expiry given' : `Expires in ${seconds} s`,
    refreshToken ? 'with a refresh token' : 'no refresh token',
  ];
  conclude(
    `${facts.join(', ')}\n${granted ? `Granted: ${oneLine(granted.join(' ') || 'none')}` : describeScopes(asked.scopes)}`,
  );
  const endpoint = stringAt(metadata, 'revocation_endpoint');
  return {
    ...{ issuer, resource, accessToken, refreshToken, granted },
    settings: settingsOf(config),
    client: asked.client,
    scopes: asked.scopes,
    expiresAt: seconds === undefined ? undefined : Date.now() + seconds * 1000,
    revocation: endpoint ? { endpoint, methods: metadata?.token_endpoint_auth_methods_supported ?? [] } : undefined,
  };
}

function nobodyToAsk(authority: Authority, refusal: AuthRefusal, scopes: Scope[]): AuthFailure {
  if (!authority.metadata) return withoutOAuth(refusal, authority.tried);
  const lines = [
    describeAuthRefusal(refusal),
    `The server wants a sign-in at ${oneLine(authority.issuer)}, and there is nobody here to do that in a browser.`,
    describeScopes(scopes),
    `Sign in on a terminal or in the window (a keychain keeps that for later), use client credentials (--grant client_credentials), or ${GIVE_A_TOKEN}.`,
  ];
  return new AuthFailure(lines.join('\n'));
}

export async function grantByBrowser(
  flow: Flow,
  authority: Authority,
  refusal: AuthRefusal,
  scopes: Scope[],
): Promise<Grant> {
  const { config, visit } = flow;
  const { issuer, metadata, resource } = authority;
  if (!visit) throw nobodyToAsk(authority, refusal, scopes);
  const callback = await listenForCallback(config.oauth?.callbackPort);
  try {
    const redirectUri = callback.uri;
    const client = await identifyClient(flow, authority, { refusal, scopes, redirectUri });
    const code = await authorize(flow, authority, {
      client,
      callback,
      visit,
      scopes,
      stepUp: refusal.head.status === 403,
    });
    return await step(flow, 'token', async (current) => {
      const { fetchFn } = current;
      const options = {
        ...code,
        ...(await authenticationOf(config, client)),
        metadata,
        resource,
        redirectUri,
        fetchFn,
      };
      return grantOf(flow, authority, { client, scopes }, await exchangeAuthorization(issuer, options), current);
    });
  } finally {
    callback.close();
  }
}

export async function grantToClient(
  flow: Flow,
  authority: Authority,
  refusal: AuthRefusal,
  scopes: Scope[],
): Promise<Grant> {
  const { issuer, metadata, resource } = authority;
  const client = await identifyClient(flow, authority, { refusal, scopes });
  return step(flow, 'token', async (current) => {
    const { clientInformation, addClientAuthentication } = await authenticationOf(flow.config, client);
    if (!clientInformation.client_secret && !addClientAuthentication) {
      throw new AuthFailure('The client credentials grant needs a secret (--client-secret) or a key (--client-key).');
    }
    const scope = joinScopes(scopes);
    // fetchToken uses no more of a provider than this.
    const provider: Partial<OAuthClientProvider> = {
      clientMetadata: { redirect_uris: [] },
      clientInformation: () => clientInformation,
      addClientAuthentication,
      prepareTokenRequest: () => new URLSearchParams({ grant_type: 'client_credentials', ...(scope && { scope }) }),
    };
    const tokens = await fetchToken(provider as OAuthClientProvider, issuer, {
      metadata,
      resource,
      fetchFn: current.fetchFn,
    });
    return grantOf(flow, authority, { client, scopes }, tokens, current);
  });
}

/** Nothing when the authorization server refuses, so that the user can sign in again. */
export const refreshGrant = (
  flow: Flow,
  authority: Authority,
  grant: Grant,
  refreshToken: string,
): Promise<Grant | undefined> =>
  step(flow, 'refresh', async (current) => {
    const { issuer, metadata, resource } = authority;
    const { fetchFn, tried } = current;
    const options = {
      ...(await authenticationOf(flow.config, grant.client)),
      metadata,
      resource,
      refreshToken,
      fetchFn,
    };
    try {
      return grantOf(flow, authority, grant, await refreshAuthorization(issuer, options), current);
    } catch (error) {
      if (!(error instanceof OAuthError)) throw error;
      current.conclude(explain(error, tried), 'neutral');
      return undefined;
    }
  });
