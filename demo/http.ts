import { randomUUID } from 'node:crypto';
import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { type EventStore, StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { refuse, serveOnLoopback } from './loopback.ts';

const REPLAYABLE_EVENTS = 1000;

/** Keeps a session's latest events, so that a client can resume a stream with Last-Event-ID. */
function recentEvents(): EventStore {
  const events = new Map<number, { stream: string; message: JSONRPCMessage }>();
  let latest = 0;
  return {
    async storeEvent(stream, message) {
      events.set(++latest, { stream, message });
      events.delete(latest - REPLAYABLE_EVENTS);
      return String(latest);
    },
    getStreamIdForEventId: async (id) => events.get(Number(id))?.stream,
    async replayEventsAfter(lastId, { send }) {
      const resumed = events.get(Number(lastId))?.stream ?? '';
      for (const [id, { stream, message }] of events) {
        if (id > Number(lastId) && stream === resumed) await send(String(id), message);
      }
      return resumed;
    },
  };
}

/** Serves Streamable HTTP with one server a session, and returns the URL. */
export function serveHttp(port: number, createServer: () => Server): Promise<string> {
  const sessions = new Map<string, StreamableHTTPServerTransport>();

  return serveOnLoopback(port, async (request, response) => {
    const sessionId = request.headers['mcp-session-id'];
    if (typeof sessionId === 'string') {
      const session = sessions.get(sessionId);
      return session ? session.handleRequest(request, response) : refuse(response, 404, 'Session not found.');
    }
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      eventStore: recentEvents(),
      onsessioninitialized: (id) => void sessions.set(id, transport),
      onsessionclosed: (id) => void sessions.delete(id),
    });
    await createServer().connect(transport);
    await transport.handleRequest(request, response);
    // The transport refuses anything but `initialize` here, and then no session exists.
    if (!transport.sessionId) await transport.close();
  });
}
