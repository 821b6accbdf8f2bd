import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { createServer as createSecureServer, type ServerOptions } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';

export type Handler = (request: IncomingMessage, response: ServerResponse) => unknown;

/** Serves on a loopback port of this process, over TLS if that is given. `requests` is all that came. */
export async function listen(handle: Handler, tls?: ServerOptions, port = 0) {
  const server: Server = tls ? createSecureServer(tls) : createServer();
  const requests: IncomingMessage[] = [];
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket));
  server.on('request', (request, response) => {
    requests.push(request);
    handle(request, response);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const bound = (server.address() as AddressInfo).port;
  const stop = async () => {
    for (const socket of sockets) socket.destroy();
    await new Promise((resolve) => server.close(resolve));
  };
  const origin = `${tls ? 'https' : 'http'}://127.0.0.1:${bound}`;
  return { server, requests, port: bound, origin, url: `${origin}/mcp`, stop, [Symbol.asyncDispose]: stop };
}

export const sendJson = (response: ServerResponse, status: number, value: unknown, headers = {}) =>
  void response.writeHead(status, { 'Content-Type': 'application/json', ...headers }).end(JSON.stringify(value));
