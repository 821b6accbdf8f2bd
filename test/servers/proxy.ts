import { request as forward, type IncomingMessage } from 'node:http';
import type { ServerOptions } from 'node:https';
import { connect, type Socket } from 'node:net';
import { listen } from './listen.ts';

/** A forward proxy. Whatever host is asked for, it goes to that port on loopback, so no name is looked up. */
export async function startProxy({ login, tls }: { login?: string; tls?: ServerOptions } = {}) {
  const targets: string[] = [];
  const admits = ({ method, url, headers }: IncomingMessage) => {
    targets.push(`${method} ${url}`);
    return login === undefined || headers['proxy-authorization'] === `Basic ${btoa(login)}`;
  };
  const proxy = await listen((request, response) => {
    if (!admits(request)) return response.writeHead(407).end();
    const { port, pathname, search } = new URL(request.url ?? '');
    const { 'proxy-authorization': _, ...headers } = request.headers;
    const onward = forward({
      host: '127.0.0.1',
      port,
      path: pathname + search,
      method: request.method,
      headers,
      agent: false,
    });
    onward.on('response', (answer) => answer.pipe(response.writeHead(answer.statusCode as number, answer.rawHeaders)));
    request.pipe(onward.on('error', () => response.writeHead(502).end()));
  }, tls);
  proxy.server.on('connect', (request: IncomingMessage, socket: Socket) => {
    if (!admits(request)) return void socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    const onward = connect(Number(request.url?.split(':').at(-1)), '127.0.0.1', () => {
      socket.write('HTTP/1.1 200 Connection Established\r\n\r\n');
      socket.pipe(onward).pipe(socket);
    });
    onward.on('error', () => socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n'));
    socket.on('error', () => {}).on('close', () => onward.destroy());
  });
  return { ...proxy, targets };
}
