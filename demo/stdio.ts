import { createInterface } from 'node:readline';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  ErrorCode,
  isJSONRPCRequest,
  type JSONRPCMessage,
  JSONRPCMessageSchema,
} from '@modelcontextprotocol/sdk/types.js';

interface Batch {
  awaited: Set<unknown>;
  replies: JSONRPCMessage[];
}

function write(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

/** The SDK's stdio transport is silent on unreadable input and on batches, which 2025-03-26 obliges a server to accept. */
export class StdioTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  private readonly batches = new Set<Batch>();

  async start(): Promise<void> {
    createInterface({ input: process.stdin }).on('line', (line) => this.receive(line));
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const batch = 'method' in message ? undefined : [...this.batches].find(({ awaited }) => awaited.delete(message.id));
    if (!batch) return write(message);
    batch.replies.push(message);
    if (batch.awaited.size > 0) return;
    this.batches.delete(batch);
    write(batch.replies);
  }

  async close(): Promise<void> {
    this.onclose?.();
  }

  private receive(line: string): void {
    if (line.trim() === '') return;
    let value: unknown;
    try {
      value = JSON.parse(line);
    } catch {
      write({ jsonrpc: '2.0', id: null, error: { code: ErrorCode.ParseError, message: 'Parse error' } });
      return;
    }
    const messages = JSONRPCMessageSchema.array().min(1).safeParse([value].flat()).data;
    if (!messages) {
      write({ jsonrpc: '2.0', id: null, error: { code: ErrorCode.InvalidRequest, message: 'Invalid request' } });
      return;
    }
    const ids = Array.isArray(value) ? messages.filter(isJSONRPCRequest).map(({ id }) => id) : [];
    if (ids.length > 0) this.batches.add({ awaited: new Set(ids), replies: [] });
    for (const message of messages) this.onmessage?.(message);
  }
}
