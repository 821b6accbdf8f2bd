import { Server } from 'node:net';

// Preloaded into third-party servers that would listen on every interface.
const listen = Server.prototype.listen as (this: Server, ...args: unknown[]) => Server;
Server.prototype.listen = function (this: Server, port: unknown, ...rest: unknown[]) {
  return listen.call(this, Number(port), '127.0.0.1', ...rest.filter((argument) => typeof argument === 'function'));
};
