import { scripted } from './script.ts';

/** The tasks extension. A tool is named for what its task does: asks, fails, refuses, stalls or forgets. */
export const MODERN_TASKS = scripted((server) => {
  server.capabilities = { tools: {}, extensions: { 'io.modelcontextprotocol/tasks': {} } };
  server.modern();
  const complete = { resultType: 'complete' };
  const time = '2026-07-28T00:00:00Z';
  const question = {
    method: 'elicitation/create',
    params: { message: 'Name?', requestedSchema: { type: 'object', properties: { name: { type: 'string' } } } },
  };
  const states: Record<string, object> = {
    asks: { status: 'input_required', inputRequests: { who: question } },
    fails: { status: 'failed', error: { code: -32603, message: 'The disk is full' } },
    refuses: { status: 'completed', result: { ...complete, content: [{ type: 'text', text: 'No' }], isError: true } },
    stalls: { statusMessage: 'Still at it' },
    forgets: { status: 'completed' },
  };
  const task = (taskId: string) => ({
    taskId,
    status: 'working',
    createdAt: time,
    lastUpdatedAt: time,
    ttlMs: null,
    pollIntervalMs: 50,
  });
  const tools = Object.keys(states).map((name) => ({ name, inputSchema: { type: 'object' } }));
  server.on['tools/list'] = () => ({ ...complete, tools, ttlMs: 0, cacheScope: 'private' });
  server.on['tools/call'] = ({ name }) => ({ resultType: 'task', ...task(name) });
  server.on['tasks/get'] = ({ taskId }) => ({ ...complete, ...task(taskId), ...states[taskId] });
  server.on['tasks/update'] = ({ taskId, inputResponses }) => {
    const content = [{ type: 'text', text: `Hello, ${inputResponses.who.content?.name}` }];
    // The update takes effect late, so the same question is polled again meanwhile.
    setTimeout(() => (states[taskId] = { status: 'completed', result: { ...complete, content } }), 150);
    return complete;
  };
  server.on['tasks/cancel'] = ({ taskId }) => {
    states[taskId] = { status: 'cancelled' };
    return complete;
  };
});
