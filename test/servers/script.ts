// biome-ignore-all lint/suspicious/noExplicitAny: scripts handle and send any shape on purpose
import { join } from 'node:path';

type Handler = (params: any, id: any) => unknown;

/** A 2025-11-25 server in which any method can be made to misbehave. A handler that gives nothing sends nothing. */
export class Script {
  capabilities: object = { resources: {} };
  on: Record<string, Handler> = {
    initialize: ({ protocolVersion }) => ({
      protocolVersion,
      capabilities: this.capabilities,
      serverInfo: { name: 'scripted', version: '1' },
    }),
    ping: () => ({}),
    'resources/list': () => ({ resources: [{ uri: 'kb://a', name: 'a' }] }),
    'resources/templates/list': () => ({ resourceTemplates: [] }),
    'resources/read': ({ uri }) => ({ contents: [{ uri, text: uri }] }),
  };
  unknown: Handler = (_, id) => this.fail(id, -32601, 'Method not found');
  onResponse: (message: any) => void = () => {};
  write: (text: string | Uint8Array) => unknown;

  constructor(write: Script['write']) {
    this.write = write;
  }

  send(message: object) {
    this.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }

  fail(id: unknown, code: unknown, message: string, data?: unknown) {
    this.send({ id, error: { code, message, data } });
  }

  /** Makes it a server of 2026-07-28 only. */
  modern(supportedVersions = ['2026-07-28']) {
    this.on['server/discover'] = () => ({
      resultType: 'complete',
      supportedVersions,
      capabilities: this.capabilities,
      ttlMs: 0,
      cacheScope: 'private',
    });
    this.on.initialize = (_, id) =>
      this.fail(id, -32022, 'Unsupported protocol version', { supported: supportedVersions });
  }

  async receive(message: any) {
    const { id, method, params = {} } = message;
    if (method === undefined) return this.onResponse(message);
    const result = await (this.on[method] ?? (id === undefined ? () => {} : this.unknown))(params, id);
    if (id !== undefined && result !== undefined) this.send({ id, result });
  }
}

/** The settings of a stdio server that `define` shapes. It runs in another process, so it can use only its arguments. */
export const scripted = <Args extends unknown[]>(
  define: (script: Script, ...args: Args) => unknown,
  ...args: Args
) => ({
  transport: 'stdio' as const,
  command: process.execPath,
  args: [join(import.meta.dirname, 'scripted.ts'), define.toString(), JSON.stringify(args)],
});
