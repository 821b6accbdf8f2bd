// A 2026-07-28 server on the official SDK whose read, prompt and tools ask for input. Arguments: [--http]
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  acceptedContent,
  createMcpHandler,
  fromJsonSchema,
  inputRequired,
  McpServer,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { serveOnLoopback } from '../../demo/loopback.ts';

const text = (value: unknown) => ({ type: 'text' as const, text: JSON.stringify(value) });

function createServer() {
  const server = new McpServer({ name: 'vault', version: '1.0.0' });

  server.registerResource('ledger', 'vault://ledger', { mimeType: 'application/json' }, (uri, { mcpReq }) => {
    const state = mcpReq.requestState<string>();
    const reader = acceptedContent(mcpReq.inputResponses, 'reader');
    if (state !== undefined) {
      const { roots } = (mcpReq.inputResponses?.roots ?? {}) as { roots?: unknown };
      const body = JSON.stringify({ ...JSON.parse(state), roots });
      return { contents: [{ uri: uri.href, mimeType: 'application/json', text: body }] };
    }
    if (reader)
      return inputRequired({
        inputRequests: { roots: inputRequired.listRoots() },
        requestState: JSON.stringify(reader),
      });
    const properties = { name: { type: 'string' }, year: { type: 'integer', default: 2026 } } as const;
    const requestedSchema = { type: 'object' as const, properties, required: ['name'] };
    return inputRequired({
      inputRequests: { reader: inputRequired.elicit({ message: 'Who is reading?', requestedSchema }) },
    });
  });

  server.registerPrompt('haiku', {}, ({ mcpReq }) => {
    const { content } = (mcpReq.inputResponses?.draft ?? {}) as { content?: ReturnType<typeof text> };
    if (content) return { messages: [{ role: 'assistant', content }] };
    const messages = [{ role: 'user' as const, content: text('Write a haiku') }];
    return inputRequired({ inputRequests: { draft: inputRequired.createMessage({ messages, maxTokens: 50 }) } });
  });

  const region = { type: 'string', 'x-mcp-header': 'Region' };
  const inputSchema = fromJsonSchema<object>({ type: 'object', properties: { region } } as never);
  server.registerTool('query', { inputSchema }, (args, { mcpReq }) => {
    const url = 'http://127.0.0.1/consent';
    if (mcpReq.inputResponses) return { content: [text({ args, answers: mcpReq.inputResponses })] };
    return inputRequired({ inputRequests: { consent: inputRequired.elicitUrl({ message: 'Allow the query', url }) } });
  });
  return server;
}

if (process.argv.includes('--http'))
  console.log(await serveOnLoopback(0, toNodeHandler(createMcpHandler(createServer, { legacy: 'reject' }))));
else serveStdio(createServer, { legacy: 'reject' });
