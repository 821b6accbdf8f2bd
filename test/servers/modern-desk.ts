// The demo's support desk as a server that speaks 2026-07-28 only. Arguments: [--http [PORT]]
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, ResourceNotFoundError, Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { complete } from '../../demo/completions.ts';
import { CAPABILITIES, INSTRUCTIONS, SERVER_INFO } from '../../demo/identity.ts';
import { serveOnLoopback } from '../../demo/loopback.ts';
import { parseOptions } from '../../demo/options.ts';
import { DRAFT_REPLY, getPrompt } from '../../demo/prompts.ts';
import { onlyPage } from '../../demo/refusal.ts';
import { library } from '../../demo/resources.ts';
import { ADD_COMMENT, callTool, changes } from '../../demo/tools.ts';

function createServer() {
  const server = new Server(SERVER_INFO, { capabilities: CAPABILITIES, instructions: INSTRUCTIONS });
  const { resources, resourceTemplates } = library;
  server.setRequestHandler('resources/list', ({ params }) => onlyPage(params, { resources }));
  server.setRequestHandler('resources/templates/list', ({ params }) => onlyPage(params, { resourceTemplates }));
  server.setRequestHandler('tools/list', ({ params }) => onlyPage(params, { tools: [ADD_COMMENT] }));
  server.setRequestHandler('prompts/list', ({ params }) => onlyPage(params, { prompts: [DRAFT_REPLY] }));
  server.setRequestHandler('prompts/get', ({ params }) => getPrompt(params));
  server.setRequestHandler('completion/complete', ({ params }) => complete(params));
  server.setRequestHandler('resources/read', ({ params }) => {
    const contents = library.read(params.uri);
    if (!contents) throw new ResourceNotFoundError(params.uri);
    return { contents, ttlMs: 5000, cacheScope: 'private' };
  });
  server.setRequestHandler('tools/call', ({ params }, { mcpReq }) =>
    callTool(params, { followsLinks: true, log: (message) => mcpReq.log('info', message, 'desk') }),
  );
  return server;
}

const { httpPort } = parseOptions(process.argv.slice(2));
if (httpPort === undefined) {
  let current: Server;
  serveStdio(() => (current = createServer()), { legacy: 'reject' });
  changes.on('updated', (uri) => current.sendResourceUpdated({ uri }));
  console.error('support-desk: listening on stdio');
} else {
  const handler = createMcpHandler(createServer, { legacy: 'reject' });
  changes.on('updated', (uri) => handler.notify.resourceUpdated(uri));
  console.log(await serveOnLoopback(httpPort, toNodeHandler(handler)));
}
