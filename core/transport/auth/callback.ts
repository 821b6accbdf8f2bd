import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '#core/base/display.ts';
import { AuthFailure } from './context.ts';

const PATH = '/callback';
// The page quotes nothing from the request, so there is nothing to escape.
const PAGE =
  '<!doctype html><meta charset="utf-8"><meta name="color-scheme" content="light dark"><title>Sonde</title>' +
  "<p>Sonde has the authorization server's answer. Close this tab, and see the outcome there.";

export interface Callback {
  uri: string;
  /** The query of the first request to `uri`. The server then closes. */
  answer: Promise<URLSearchParams>;
  close(): void;
}

/** Listens on loopback for the browser to come back (RFC 8252, section 7.3). */
export async function listenForCallback(port = 0): Promise<Callback> {
  const server = createServer();
  const close = (): void => {
    server.close();
    server.closeAllConnections();
  };
  const answer = new Promise<URLSearchParams>((resolve) => {
    server.on('request', ({ method, url = '' }, response) => {
      const [path, ...query] = url.split('?');
      if (method !== 'GET' || path !== PATH) return void response.writeHead(404).end();
      server.close();
      response.once('close', () => resolve(new URLSearchParams(query.join('?'))));
      response.writeHead(200, { 'Content-Type': 'text/html', 'Cache-Control': 'no-store', Connection: 'close' });
      response.end(PAGE);
    });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw new AuthFailure(`Sign-in cannot listen on the callback port ${port}: ${messageOf(error)}`);
  });
  return { uri: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PATH}`, answer, close };
}
