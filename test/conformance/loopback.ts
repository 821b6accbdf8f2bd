import { Server } from 'node:net';

// Preloaded into the suite, whose servers would listen on every interface. Some read their address straight after
// `listen`, which Node delays when it is given a host, so this calls the step that follows the delay.
type Binds = Server & { _listen2(address: string, port: number, family: number): void };

Server.prototype.listen = function (this: Binds, port: unknown, ...rest: unknown[]) {
  for (const listener of rest) if (typeof listener === 'function') this.once('listening', () => listener());
  this._listen2('127.0.0.1', Number(port), 4);
  return this;
};
