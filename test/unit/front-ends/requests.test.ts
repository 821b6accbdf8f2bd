import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { copyFrame } from '#core/jobs/copy-as/formats.ts';
import { draftScenario } from '#core/jobs/scenario/record/draft.ts';
import { scripted } from '#test/servers/script.ts';
import { EVERYTHING, nodeServer } from '#test/servers/start.ts';
import { connect } from '../../../api/index.ts';
import { soundHttp } from '../checks/sound-server.ts';
import { sonde, target } from '../cli/run.ts';
import { openTab } from '../console/engine.ts';
import { run } from '../scenarios/run.ts';
import { scratch } from '../scratch.ts';

function scenarioFile(step: object) {
  const path = join(scratch(), 'a.yaml');
  writeFileSync(path, JSON.stringify({ tests: [{ name: 'a', steps: [step] }] }));
  return path;
}

test("a request's own _meta wins over the session's, which fills in the rest", async () => {
  const server = scripted((s) => (s.on.echo = ({ _meta: { a, b } }) => ({ a, b })));
  const [meta, params, expected] = [
    { a: 'session', b: 'session' },
    { _meta: { a: 'own' } },
    { a: 'own', b: 'session' },
  ];
  const options = ['--meta', JSON.stringify(meta), ...target(server)];
  expect(JSON.parse((await sonde(['send', 'echo', '--params', JSON.stringify(params), ...options])).stdout)).toEqual(
    expected,
  );
  expect(await sonde(['test', scenarioFile({ send: 'echo', params, expect: expected }), ...options])).toMatchObject({
    code: 0,
  });
  await using client = await connect(server, { meta });
  expect(await client.send('echo', params)).toEqual(expected);
});

test('a call that was forced is repeated, copied and saved as such', async () => {
  const inputSchema = { type: 'object', properties: { a: { type: 'string', 'x-mcp-header': 'not valid' } } };
  await using server = await soundHttp(true, (s) => {
    s.on['tools/list'] = () => ({
      tools: [
        { name: 'good', inputSchema: { type: 'object' } },
        { name: 'bad', inputSchema },
      ],
    });
    s.on['tools/call'] = () => ({ content: [] });
  });
  const { calls, tab, settled, trace } = await openTab(server.config);
  const call = (name: string, force?: boolean) =>
    calls.perform({ tab, method: 'tools/call', params: JSON.stringify({ name }), force });
  const good = await call('good');
  await settled(good);
  await expect(call('bad')).rejects.toThrow('hosts must drop');
  const forced = await call('bad', true);
  await settled(forced);
  await settled(await calls.repeat({ tab }));
  expect(server.received.filter(({ method }) => method === 'tools/call').map(({ params }) => params.name)).toEqual([
    'good',
    'bad',
    'bad',
  ]);
  expect(copyFrame({ trace, frame: forced }, 'sonde-posix').text).toContain('call bad --force');
  for (const frame of [good, forced]) {
    const { whole } = await draftScenario({
      trace,
      config: server.config,
      environment: {},
      frames: [frame],
      name: 'a',
      path: join(scratch(), 'a.yaml'),
    });
    expect((await run(whole, undefined)).a.report).toBe('passed');
  }
});

test("a failed test's JUnit entry holds the traceback", async () => {
  const server = scripted((s) => {
    s.on['tools/call'] = () => {
      process.getBuiltinModule('fs').writeSync(2, 'Traceback: line 12 in <module>\n');
      return { content: [], isError: true };
    };
  });
  const report = join(scratch(), 'new/report.xml');
  expect(await sonde(['test', scenarioFile({ call: 'x' }), '--junit', report, ...target(server)])).toMatchObject({
    code: 1,
  });
  expect(readFileSync(report, 'utf8')).toMatch(/<failure.*Traceback: line 12 in &#60;module.*<\/failure>/s);
});

test('a root in the settings may be a path', async () => {
  await using client = await connect(nodeServer(EVERYTHING), { client: { roots: [{ uri: resolve('my docs') }] } });
  expect((await client.call('get-roots-list')).text).toContain(pathToFileURL(resolve('my docs')).href);
});

test('a root that is given as a relative path is sent in full', async () => {
  const { stdout } = await sonde(['call', 'get-roots-list', '--root', 'docs', ...target(nodeServer(EVERYTHING))]);
  expect(stdout).toContain(pathToFileURL(resolve('docs')).href);
});
