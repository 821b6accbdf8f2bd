import { createServer, type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';

export interface Params {
  _meta?: Record<string, unknown>;
  uri?: string;
  name?: string;
  cursor?: string;
  protocolVersion?: string;
  argument?: { name: string; value: string };
  notifications?: { resourceSubscriptions?: string[]; resourcesListChanged?: boolean };
  requestState?: string;
  inputResponses?: Record<string, { action: string; content?: Record<string, unknown> }>;
}

export interface Call {
  id?: string | number;
  method: string;
  params?: Params;
}

/** A JSON-RPC error, with an HTTP status where the code alone does not decide it. */
export class Refusal extends Error {
  readonly body: { code: number; message: string; data?: unknown };
  readonly status: number | undefined;

  constructor(code: number, message: string, { data, status }: { data?: unknown; status?: number } = {}) {
    super(message);
    this.body = { code, message, data };
    this.status = status;
  }
}

/** Serves `/mcp` on loopback, at the port given as the first argument. */
export function serveEndpoint(handle: (request: IncomingMessage, response: ServerResponse) => Promise<void>): void {
  createServer((request, response) => {
    if (request.url !== '/mcp') response.writeHead(404).end();
    else
      handle(request, response).catch((error) => {
        console.error(error);
        response.destroy();
      });
  }).listen(Number(process.argv[2]), '127.0.0.1');
}

export async function readCall(request: IncomingMessage, statusIfMalformed: number): Promise<Call> {
  const body = await text(request);
  try {
    return { ...JSON.parse(body) };
  } catch (error) {
    throw new Refusal(-32700, `Parse error: ${error}`, { status: statusIfMalformed });
  }
}

export function sendJson(response: ServerResponse, status: number, body: object, headers?: OutgoingHttpHeaders): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

export function hasForeignOrigin({ headers: { origin } }: IncomingMessage): boolean {
  return origin !== undefined && !['localhost', '127.0.0.1', '[::1]'].includes(URL.parse(origin)?.hostname ?? '');
}

/** What `Mcp-Name` has to repeat. Both frameworks compare it as it is, without decoding Base64. */
export function routingName({ method, params }: Call): string | undefined {
  if (method === 'resources/read') return params?.uri;
  return ['tools/call', 'prompts/get'].includes(method) ? params?.name : undefined;
}
