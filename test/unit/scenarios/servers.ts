import { scripted } from '#test/servers/script.ts';

/** Its tools: `echo` gives its arguments back digit for digit, `env` its environment, `ask` what the user answers. */
export const toolbox = () =>
  scripted((s) => {
    s.capabilities = { tools: {}, resources: {} };
    let input = '';
    process.stdin.on('data', (chunk) => {
      input += chunk;
    });
    const text = (value) => ({
      content: [{ type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) }],
    });
    const tools = {
      async echo() {
        await new Promise((resolve) => setImmediate(resolve));
        return text(/"arguments":(.*),"_meta"/.exec(input.trim().split('\n').at(-1))[1]);
      },
      env: () => text(`The key is ${process.env.API_KEY}`),
      login: () => text({ accessToken: `session-${Math.random()}`, user: 'ada' }),
      clock: () =>
        text({ id: crypto.randomUUID(), at: `since ${new Date().toISOString()}`, now: Date.now(), zone: 'UTC' }),
      ask: (id) => {
        const requestedSchema = { type: 'object', properties: { name: { type: 'string' } } };
        s.send({ id: `q${id}`, method: 'elicitation/create', params: { message: 'Who?', requestedSchema } });
        s.onResponse = ({ result, error }) => s.send({ id, result: text(result ?? error) });
      },
      fail: () => ({ ...text('Out of paper'), isError: true }),
      noise: () => s.write('hello\n') && text('ok'),
      hang: () => {},
      die: () => process.exit(7),
    };
    s.on['tools/list'] = () => ({
      tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: 'object' } })),
    });
    s.on['tools/call'] = ({ name }, id) => tools[name](id);
    s.on['resources/list'] = ({ cursor }) => ({
      resources: [{ uri: `kb://${cursor ?? 'a'}`, name: 'n' }],
      nextCursor: cursor ? undefined : 'b',
    });
    s.on['resources/templates/list'] = () => ({ resourceTemplates: [], nextCursor: 'again' });
  });
