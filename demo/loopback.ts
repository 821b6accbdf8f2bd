import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

const PATH = '/mcp';
const LOOPBACK_ORIGIN = /^https?:\/\/(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

export function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${message}\n`);
}

/** A web page can reach a loopback port, directly or by DNS rebinding; these two headers give it away. */
function isLocal({ headers: { host, origin } }: IncomingMessage): boolean {
  return LOOPBACK_ORIGIN.test(`http://${host}`) && (origin === undefined || LOOPBACK_ORIGIN.test(origin));
}

/** Serves an MCP endpoint to local programs only, and returns its URL. */
export async function serveOnLoopback(
  port: number,
  handle: (request: IncomingMessage, response: ServerResponse) => Promise<void>,
): Promise<string> {
  const server = createServer((request, response) => {
    if (!isLocal(request)) return refuse(response, 403, 'Host and Origin must be loopback addresses.');
    if (request.url?.split('?')[0] !== PATH) return refuse(response, 404, `The endpoint is ${PATH}.`);
    handle(request, response).catch((error) => {
      console.error(error);
      response.destroy();
    });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}${PATH}`;
}
