// An imitation of Mocapi 1.3.0 over Streamable HTTP, not Mocapi itself. Its statuses, codes and
// result shapes follow replies recorded from a build of that release's source.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { META } from '#core/protocol/revisions.ts';
import { type Call, hasForeignOrigin, Refusal, readCall, routingName, sendJson, serveEndpoint } from './endpoint.ts';
import { METHODS, REVISION } from './mocapi-methods.ts';

const SERVER_INFO = { name: 'interop-mocapi-imitation', version: '1.3.0' };
const STATUS_BY_CODE: Record<number, number> = { [-32601]: 404, [-32603]: 200 };

serveEndpoint(async (request, response) => {
  if (request.method !== 'POST') return void response.writeHead(405).end();
  let call: Call | undefined;
  try {
    checkCaller(request);
    call = await readCall(request, 400);
    checkHeaders(request, call);
    if (call.id === undefined) return void response.writeHead(202).end();
    checkMeta(call);
    finish(response, 200, { result: resultOf(call, response), id: call.id });
  } catch (error) {
    const { status, body } = error instanceof Refusal ? error : new Refusal(-32603, 'Internal error');
    finish(response, status ?? STATUS_BY_CODE[body.code] ?? 400, { error: body, id: call?.id ?? null });
  }
});

function checkCaller(request: IncomingMessage): void {
  if (!['application/json', 'text/event-stream'].every((type) => request.headers.accept?.includes(type))) {
    throw new Refusal(-32000, 'Not Acceptable: accept both JSON and an event stream', { status: 406 });
  }
  if (hasForeignOrigin(request)) throw new Refusal(-32000, 'Forbidden: Invalid Origin', { status: 403 });
}

function checkHeaders({ headers }: IncomingMessage, call: Call): void {
  const match = (name: string, inBody: unknown): void => {
    const value = headers[name.toLowerCase()];
    if (value === undefined) throw new Refusal(-32020, `HeaderMismatch: missing required header ${name}`);
    if (inBody !== undefined && value !== inBody) {
      throw new Refusal(-32020, `HeaderMismatch: ${name} header '${value}' does not match the body's '${inBody}'`);
    }
  };
  match('MCP-Protocol-Version', call.params?._meta?.[META.protocolVersion]);
  match('Mcp-Method', call.method);
  if (routingName(call) !== undefined) match('Mcp-Name', routingName(call));
}

function checkMeta({ params }: Call): void {
  const meta = params?._meta ?? {};
  const missing = [META.protocolVersion, META.clientCapabilities].find((key) => !meta[key]);
  if (missing) throw new Refusal(-32602, `Missing required _meta key: ${missing}`);
  const requested = meta[META.protocolVersion];
  if (requested !== REVISION) {
    throw new Refusal(-32022, `Unsupported protocol version: ${requested}`, {
      data: { supported: [REVISION], requested },
    });
  }
}

function resultOf({ method, params = {} }: Call, response: ServerResponse): object {
  const handler = METHODS[method];
  if (!handler) throw new Refusal(-32601, `JSON-RPC method "${method}" not found.`);
  const progressToken = params._meta?.progressToken;
  const result = handler(params, (progress, total, message) => {
    if (progressToken === undefined) return;
    if (!response.headersSent)
      response.writeHead(200, { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' });
    response.write(event({ method: 'notifications/progress', params: { progressToken, progress, total, message } }));
  });
  return { resultType: 'complete', ...result, _meta: { [META.serverInfo]: SERVER_INFO } };
}

/** A reply is JSON unless progress has already made it a stream. */
function finish(response: ServerResponse, status: number, reply: object): void {
  if (response.headersSent) response.end(event(reply));
  else sendJson(response, status, { jsonrpc: '2.0', ...reply });
}

function event(message: object): string {
  return `data:${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`;
}
