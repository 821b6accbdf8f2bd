import { text } from 'node:stream/consumers';
import { type AuthorizationSettings, startAuthorizationServer } from './authorization-server.ts';
import { listen, sendJson } from './listen.ts';
import { serveNotes } from './notes.ts';

export interface ProtectedSettings extends AuthorizationSettings {
  /** Laid over the protected resource metadata. */
  resource?: Record<string, unknown>;
  /** In place of the WWW-Authenticate header of a 401. */
  challenge?: string;
  /** Refuses every token, as a server that expects another audience does. */
  refusesAll?: boolean;
}

/** The notes server behind OAuth. Its metadata is only where the challenge says; notes://private needs its own scope. */
export async function startProtectedNotes(settings: ProtectedSettings = {}) {
  const authority = await startAuthorizationServer(settings);
  const notes = await listen(async (request, response) => {
    if (request.url === '/app/meta') {
      const resource = {
        resource: notes.origin,
        authorization_servers: [authority.issuer],
        scopes_supported: ['notes:read'],
      };
      return sendJson(response, 200, { ...resource, ...settings.resource });
    }
    if (!/^\/(mcp|sse)/.test(request.url ?? '')) return response.writeHead(404).end();
    const body = JSON.parse((await text(request)) || 'null') ?? undefined;
    const consent = authority.accessTokens.get(request.headers.authorization?.replace('Bearer ', '') ?? '');
    const needed = body?.params?.uri === 'notes://private' ? 'notes:private' : 'notes:read';
    const where = `resource_metadata="${notes.origin}/app/meta"`;
    if (consent?.resource !== notes.origin || settings.refusesAll) {
      const challenge = settings.challenge ?? `Bearer ${where}, scope="notes:read"`;
      return sendJson(response, 401, { error: 'invalid_token' }, { 'WWW-Authenticate': challenge });
    }
    if (consent.scope.split(' ').includes(needed)) return serveNotes(request, response, body);
    const challenge = `Bearer error="insufficient_scope", scope="${needed}", ${where}`;
    sendJson(response, 403, { error: 'insufficient_scope' }, { 'WWW-Authenticate': challenge });
  }, settings.tls);
  const stop = async () => void (await Promise.all([notes.stop(), authority.stop()]));
  return { ...notes, authority, settings, stop, [Symbol.asyncDispose]: stop };
}
