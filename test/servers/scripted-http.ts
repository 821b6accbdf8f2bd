// biome-ignore-all lint/suspicious/noExplicitAny: scripts handle and send any shape on purpose
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { Script } from './script.ts';

export interface Hit {
  request: IncomingMessage;
  response: ServerResponse;
  message: any;
}

export const SSE = { 'Content-Type': 'text/event-stream' };
export const JSON_TYPE = { 'Content-Type': 'application/json' };
export const event = (message: object, id?: string) =>
  `${id ? `id: ${id}\n` : ''}data: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`;

/** A Streamable HTTP server in this process. `intercept` takes a request over by giving anything truthy. */
export async function scriptedHttp(intercept: (hit: Hit) => unknown = () => false, { session = false, port = 0 } = {}) {
  const hits: Hit[] = [];
  const sessions = new Set<string>();
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const hit = { request, response, message: body ? JSON.parse(body) : {} };
    hits.push(hit);
    if (await intercept(hit)) return;
    const { method, id } = hit.message;
    const given = request.headers['mcp-session-id'] as string | undefined;
    if (given && !sessions.has(given)) return response.writeHead(404).end();
    if (request.method !== 'POST') return response.writeHead(request.method === 'GET' ? 405 : 204).end();
    if (id === undefined || method === undefined) return response.writeHead(202).end();
    if (session && method === 'initialize') {
      sessions.add(`session-${hits.length}`);
      response.setHeader('Mcp-Session-Id', `session-${hits.length}`);
    }
    await new Script((reply) => response.writeHead(200, JSON_TYPE).end(reply)).receive(hit.message);
  }).listen(port, '127.0.0.1');
  await once(server, 'listening');
  const bound = (server.address() as { port: number }).port;
  const stop = async () => {
    server.closeAllConnections();
    await new Promise((resolve) => server.close(resolve));
  };
  const url = `http://127.0.0.1:${bound}/mcp`;
  return {
    url,
    port: bound,
    config: { transport: 'auto' as const, url },
    hits,
    sessions,
    stop,
    [Symbol.asyncDispose]: stop,
  };
}
