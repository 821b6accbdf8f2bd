import type { Channel, Direction } from '#core/protocol/frame.ts';
import { Recording } from '#core/trace/recording.ts';
import type { FrameOptions } from '#core/trace/writer.ts';

/** Writes a trace by hand, on a clock of its own. Each method gives the frame's number. */
export class Traffic {
  readonly trace: Recording;
  time = 0;

  constructor(path?: string) {
    this.trace = new Recording(path);
  }

  raw(direction: Direction, channel: Channel, bytes: string | Buffer, options: FrameOptions = {}) {
    return this.trace.append(direction, channel, Buffer.from(bytes), { time: this.time, ...options }).index;
  }

  send(direction: Direction, message: object, options: FrameOptions = {}) {
    return this.raw(
      direction,
      options.stream ? 'body' : 'stdio',
      JSON.stringify({ jsonrpc: '2.0', ...message }),
      options,
    );
  }

  request(id: number, method: string, params?: object, options?: FrameOptions) {
    return this.send('out', { id, method, params }, options);
  }

  result(id: number, result: object = {}, options?: FrameOptions) {
    return this.send('in', { id, result }, options);
  }

  error(id: number, code: number, message = 'Resource not found') {
    return this.send('in', { id, error: { code, message } });
  }

  notify(method: string, params?: object) {
    return this.send('in', { method: `notifications/${method}`, params });
  }

  event(event: object) {
    return this.raw('local', 'event', JSON.stringify(event));
  }

  after(ms: number) {
    this.time += ms;
    return this;
  }

  handshake() {
    const info = { name: 'desk', version: '1' };
    const agreed = {
      protocolVersion: '2025-11-25',
      capabilities: { resources: { subscribe: true }, tools: {}, logging: {} },
    };
    this.event({
      type: 'connect',
      reason: 'open',
      target: { name: 'desk', transport: 'stdio', command: 'node', args: ['desk.js'] },
    });
    this.after(3).event({ type: 'spawn', pid: 4242, file: '/usr/bin/node', envNames: [] });
    this.after(1).request(-2, 'server/discover');
    this.after(40).error(-2, -32601, 'Method not found');
    this.after(1).request(-1, 'initialize', { ...agreed, capabilities: {}, clientInfo: info });
    this.after(5).result(-1, { ...agreed, serverInfo: info });
    this.after(1).send('out', { method: 'notifications/initialized' });
    return this;
  }

  /** Eleven frames: a slow call with progress, overlapped by a read and by one that fails, with logs between. */
  round(number: number) {
    const id = number * 3;
    const uri = `desk://tickets/T-${number}`;
    this.after(20).request(id, 'tools/call', { name: 'reindex', arguments: {}, _meta: { progressToken: id } });
    this.after(4).request(id + 1, 'resources/read', { uri });
    this.after(2).request(id + 2, 'resources/read', { uri: `desk://gone/${number}` });
    this.after(3).notify('progress', { progressToken: id, progress: 1, total: 2 });
    this.after(number % 9).result(id + 1, { contents: [{ uri, mimeType: 'text/plain', text: `Ticket ${number}` }] });
    this.raw('in', 'stderr', `cache miss ${number}`);
    this.after(6).error(id + 2, -32002);
    this.notify('message', { level: number % 4 ? 'info' : 'warning', data: `indexed shard ${number}` });
    this.after(9).notify('progress', { progressToken: id, progress: 2, total: 2 });
    this.after(number % 2 ? 8 : 120).result(id, { content: [{ type: 'text', text: 'Done' }] });
    this.notify('resources/list_changed');
  }
}
