// An imitation of Yupiik Fusion MCP, not Fusion itself. It follows a reading of the source at commit
// 1007096, before release 1.0.0, and has not been compared with that code running.
import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { META } from '#core/protocol/revisions.ts';
import { type Call, hasForeignOrigin, Refusal, readCall, routingName, sendJson, serveEndpoint } from './endpoint.ts';
import { Channel } from './fusion-channel.ts';
import {
  channels,
  HANDSHAKE_METHODS,
  HANDSHAKE_REVISIONS,
  STATELESS_METHODS,
  STATELESS_REVISION,
} from './fusion-methods.ts';

const JSON_TYPE = { 'content-type': 'application/json;charset=utf-8' };
const UNKNOWN_SESSION = 'Unknown or expired MCP session';
/** What Fusion's JSON-RPC layer gives any exception from a handler. */
const HANDLER_FAILED = -2;

const sessions = new Map<string, Channel>();

serveEndpoint(async (request, response) => {
  if (hasForeignOrigin(request)) return void response.writeHead(403).end();
  if (request.method === 'POST') return post(request, response);

  const plain = (status: number, text: string): void =>
    void response.writeHead(status, { 'content-type': 'text/plain' }).end(text);
  const id = sessionIdOf(request);
  const session = sessions.get(id ?? '');
  if (id !== undefined && !session) return plain(404, UNKNOWN_SESSION);
  if (request.method === 'GET') {
    return (session ?? new Channel()).attach(response, Number(request.headers['last-event-id'] ?? Infinity));
  }
  if (request.method !== 'DELETE') return void response.writeHead(404).end();
  if (id === undefined || !session) return plain(400, 'Missing mcp-session-id header');
  session.close();
  sessions.delete(id);
  channels.delete(session);
  response.writeHead(204).end();
});

async function post(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const version = request.headers['mcp-protocol-version'];
  const stateless = version === undefined ? 'mcp-method' in request.headers : version === STATELESS_REVISION;
  let call: Call | undefined;
  try {
    call = await readCall(request, 200);
    checkVersion(version, call);
    if (stateless) checkStateless(request, call);
    const channel = stateless ? new Channel() : sessionFor(request, response, call);
    if (call.id === undefined || !call.method) return void response.writeHead(202, JSON_TYPE).end();
    if (stateless && call.method === 'subscriptions/listen') return listen(call, response);

    const method = (stateless ? STATELESS_METHODS : HANDSHAKE_METHODS)[call.method];
    if (!method) throw new Refusal(-32601, `Unknown method (${call.method})`);
    sendJson(response, 200, { jsonrpc: '2.0', id: call.id, result: method(call.params ?? {}, channel) }, JSON_TYPE);
  } catch (error) {
    const { status, body } = error instanceof Refusal ? error : new Refusal(HANDLER_FAILED, (error as Error).message);
    const byCode = body.code === -32601 ? 404 : 400;
    const id = body.message === UNKNOWN_SESSION ? undefined : call?.id;
    sendJson(response, status ?? (stateless ? byCode : 200), { jsonrpc: '2.0', id, error: body }, JSON_TYPE);
  }
}

function checkVersion(header: unknown, call: Call): void {
  const inBody = call.params?._meta?.[META.protocolVersion];
  if (header && inBody && header !== inBody) {
    throw new Refusal(-32020, `The header says '${header}' but _meta says '${inBody}'`, { status: 400 });
  }
  const requested = header ?? inBody;
  if (requested && ![STATELESS_REVISION, ...HANDSHAKE_REVISIONS].includes(String(requested))) {
    const data = { supported: [STATELESS_REVISION], requested };
    throw new Refusal(-32022, `Unsupported mcp-protocol-version '${requested}'`, { status: 400, data });
  }
}

function checkStateless({ headers }: IncomingMessage, call: Call): void {
  for (const [name, inBody] of Object.entries({ 'mcp-method': call.method, 'mcp-name': routingName(call) })) {
    if (inBody !== undefined && headers[name] !== inBody) {
      throw new Refusal(-32020, `${name} says '${headers[name] ?? ''}' but the body says '${inBody}'`);
    }
  }
  // The specification leaves clientInfo optional.
  const required = [META.protocolVersion, META.clientInfo, META.clientCapabilities];
  const missing = required.find((key) => !call.params?._meta?.[key]);
  if (missing) throw new Refusal(-32602, `Missing required _meta field: ${missing}`);
}

function sessionIdOf(request: IncomingMessage): string | undefined {
  return request.headers['mcp-session-id']?.toString();
}

/** A request without a session is served all the same, by one that nothing can reach again. */
function sessionFor(request: IncomingMessage, response: ServerResponse, call: Call): Channel {
  const id = sessionIdOf(request);
  const session = id === undefined ? new Channel() : sessions.get(id);
  if (!session) throw new Refusal(-32001, UNKNOWN_SESSION, { status: 404 });
  if (id === undefined && call.method === 'initialize') {
    const created = randomUUID();
    sessions.set(created, session);
    channels.add(session);
    response.setHeader('mcp-session-id', created);
  }
  return session;
}

function listen({ id, params }: Call, response: ServerResponse): void {
  const notifications = params?.notifications ?? {};
  const channel = new Channel(id);
  channel.wantsListChanges = notifications.resourcesListChanged === true;
  for (const uri of notifications.resourceSubscriptions ?? []) channel.uris.add(uri);
  channel.notify('notifications/subscriptions/acknowledged', { notifications });
  channel.attach(response);
  channels.add(channel);
  response.once('close', () => channels.delete(channel));
}
