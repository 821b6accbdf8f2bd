import http from 'node:http';

/** The sockets of one connection. */
export class Network {
  readonly #agents = new Map<string, http.Agent>();

  async request(url: URL, options: http.RequestOptions): Promise<http.ClientRequest> {
    const { Agent, request } = url.protocol === 'https:' ? await import('node:https') : http;
    const agent = this.#agents.get(url.protocol) ?? new Agent({ keepAlive: true, timeout: 5000 });
    this.#agents.set(url.protocol, agent);
    return request(url, { ...options, agent });
  }

  close(): void {
    for (const agent of this.#agents.values()) agent.destroy();
  }
}
