import { createHash, randomBytes, verify } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { ServerOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { listen, sendJson } from './listen.ts';

export interface AuthorizationSettings {
  tls?: ServerOptions;
  /** Laid over the metadata; undefined removes a member. */
  metadata?: Record<string, unknown>;
  /** Laid over the parameters with which the browser is sent back; null removes one. */
  answer?: Record<string, string | null>;
  /** Scopes that the user does not consent to. */
  withheld?: string[];
  /** The public key of the pre-registered client `robot`. */
  publicKey?: string;
  /** Answers a request before the server does, if it returns true. */
  intercept?: (request: IncomingMessage, response: ServerResponse) => unknown;
}

interface Registration {
  client_secret?: string;
  redirect_uris?: string[];
  scope?: string;
}

interface Consent {
  clientId: string;
  scope: string;
  resource: string | null;
}

export const ROBOT = { clientId: 'robot', clientSecret: 'robot-secret-1234' };

/**
 * A strict OAuth 2.1 server whose user consents at once. The issuer has a path, and its endpoints lie where only the
 * metadata tells. It checks PKCE, redirect addresses, clients and registered scopes, and rotates refresh tokens.
 */
export async function startAuthorizationServer(settings: AuthorizationSettings = {}) {
  const clients = new Map<string, Registration>([[ROBOT.clientId, { client_secret: ROBOT.clientSecret }]]);
  const codes = new Map<string, Consent & { query: URLSearchParams }>();
  const accessTokens = new Map<string, Consent>();
  const refreshTokens = new Map<string, Consent>();
  /** Every credential that has crossed the wire. */
  const secrets: string[] = [ROBOT.clientSecret];
  const log = { registrations: [] as Registration[], authorizations: [] as URLSearchParams[], grants: [] as string[] };
  // With characters that forms and JSON spell differently.
  const newSecret = () => secrets[secrets.push(`${randomBytes(12).toString('hex')}/+=`) - 1];

  const metadata = () => ({
    issuer,
    authorization_endpoint: `${issuer}/o/auth`,
    token_endpoint: `${issuer}/o/token`,
    registration_endpoint: `${issuer}/o/clients`,
    revocation_endpoint: `${issuer}/o/revoke`,
    response_types_supported: ['code'],
    code_challenge_methods_supported: ['S256'],
    token_endpoint_auth_methods_supported: ['client_secret_basic', 'private_key_jwt'],
    authorization_response_iss_parameter_supported: true,
    scopes_supported: ['notes:read', 'notes:private', 'offline_access'],
    ...settings.metadata,
  });

  function register(asked: Registration) {
    const client = { ...asked, client_id: `client-${log.registrations.push(asked)}`, client_secret: newSecret() };
    clients.set(client.client_id, client);
    return client;
  }

  function authorize(query: URLSearchParams, response: ServerResponse) {
    log.authorizations.push(query);
    const [clientId, redirect, scope] = ['client_id', 'redirect_uri', 'scope'].map((name) => query.get(name) ?? '');
    const client = clients.get(clientId);
    if (!client || client.redirect_uris?.includes(redirect) === false)
      return sendJson(response, 400, { error: 'invalid_client' });
    const asked = scope.split(' ');
    const exceeds = asked.some((name) => client.scope?.split(' ').includes(name) === false);
    const code = newSecret();
    const granted = asked.filter((name) => !settings.withheld?.includes(name)).join(' ');
    codes.set(code, { clientId, scope: granted, resource: query.get('resource'), query });
    const answer = {
      ...(exceeds ? { error: 'invalid_scope' } : { code }),
      state: query.get('state'),
      iss: issuer,
      ...settings.answer,
    };
    const given = Object.entries(answer).filter((entry): entry is [string, string] => entry[1] !== null);
    response.writeHead(302, { Location: `${redirect}?${new URLSearchParams(given)}` }).end();
  }

  function clientOf({ headers }: IncomingMessage, form: URLSearchParams) {
    const assertion = form.get('client_assertion');
    if (assertion) {
      secrets.push(assertion);
      const [header, claims, signature] = assertion.split('.');
      const key = { key: settings.publicKey ?? '', dsaEncoding: 'ieee-p1363' } as const;
      const signed = verify('sha256', Buffer.from(`${header}.${claims}`), key, Buffer.from(signature, 'base64url'));
      const { aud, sub } = JSON.parse(Buffer.from(claims, 'base64url').toString());
      return signed && aud === issuer ? (sub as string) : undefined;
    }
    const [id, secret] = atob(headers.authorization?.replace('Basic ', '') ?? '').split(':');
    return secret !== undefined && clients.get(id)?.client_secret === secret ? id : undefined;
  }

  function consentOf(clientId: string, form: URLSearchParams): Consent | undefined {
    const [type, code, verifier, refresh] = ['grant_type', 'code', 'code_verifier', 'refresh_token'].map(
      (name) => form.get(name) ?? '',
    );
    log.grants.push(type);
    if (type === 'client_credentials')
      return { clientId, scope: form.get('scope') ?? '', resource: form.get('resource') };
    const refreshed = refreshTokens.get(refresh);
    if (refreshTokens.delete(refresh)) return refreshed;
    const consent = codes.get(code);
    if (!codes.delete(code)) return undefined;
    secrets.push(verifier);
    const proven = createHash('sha256').update(verifier).digest('base64url') === consent?.query.get('code_challenge');
    return proven && form.get('redirect_uri') === consent.query.get('redirect_uri') ? consent : undefined;
  }

  function issue(clientId: string, form: URLSearchParams, response: ServerResponse) {
    const consent = consentOf(clientId, form);
    if (consent?.clientId !== clientId || consent.resource !== form.get('resource')) {
      return sendJson(response, 400, { error: 'invalid_grant' });
    }
    const access_token = newSecret();
    const refresh_token = consent.scope.includes('offline_access') ? newSecret() : undefined;
    accessTokens.set(access_token, consent);
    if (refresh_token) refreshTokens.set(refresh_token, consent);
    sendJson(response, 200, {
      access_token,
      refresh_token,
      token_type: 'Bearer',
      expires_in: 3600,
      scope: consent.scope,
    });
  }

  const server = await listen(async (request, response) => {
    if (settings.intercept?.(request, response)) return;
    const { pathname, searchParams } = new URL(request.url ?? '', issuer);
    const body = await text(request);
    if (pathname === '/.well-known/oauth-authorization-server/t1') return sendJson(response, 200, metadata());
    if (pathname === '/t1/o/clients') return sendJson(response, 201, register(JSON.parse(body)));
    if (pathname === '/t1/o/auth') return authorize(searchParams, response);
    if (pathname !== '/t1/o/token' && pathname !== '/t1/o/revoke') return response.writeHead(404).end();
    const form = new URLSearchParams(body);
    const clientId = clientOf(request, form);
    if (!clientId) return sendJson(response, 401, { error: 'invalid_client', error_description: 'Wrong secret' });
    if (pathname === '/t1/o/token') return issue(clientId, form, response);
    for (const tokens of [accessTokens, refreshTokens]) tokens.delete(form.get('token') ?? '');
    response.end();
  }, settings.tls);
  const issuer = `${server.origin}/t1`;
  return { ...server, issuer, settings, log, secrets, clients, accessTokens, refreshTokens };
}
