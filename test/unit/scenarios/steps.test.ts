import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MODERN_DESK, nodeServer, root, startHttp } from '#test/servers/start.ts';
import { soundStdio } from '../checks/sound-server.ts';
import { scratch } from '../scratch.ts';
import { run, scenario } from './run.ts';
import { toolbox } from './servers.ts';

test('a step fails on whatever it does not expect, at its line', async () => {
  const cases = {
    error: ['send: no/such', ':4: send no/such: The server answered with error -32601'],
    isError: ['call: fail', 'The tool reports an error (isError): Out of paper'],
    'isError with text': ['call: fail, expect: { text: Out of paper }', 'isError'],
    success: ['read: "kb://a", expect: { error: not-found }', 'An error was expected'],
    'other code': ['send: no/such, expect: { error: -32602 }', '- error -32602 (Invalid params)\n  + error -32601'],
    'no JSON': ['read: "kb://a", expect: { json: { a: 1 } }', 'json is missing: the text is no JSON'],
    hash: ['read: "kb://a", expect: { sha256: abc }', 'sha256 differs'],
    'nothing to save': ['read: "kb://a", save: { id: json.id }', 'nothing at json.id to save'],
    silence: ['call: hang, timeout: 0.05', 'got no reply. No reply or progress for 50 ms'],
    'no variable': ['read: "kb://{id}"', 'needs a value for its variable "id"'],
    'another variable': ['read: "kb://{id}/{part}", vars: { id: 1 }', 'needs a value for its variable "part"'],
    crash: ['call: die', 'code 7'],
    loop: ['list: resourceTemplates', 'the list never ends'],
    await: ['await: notifications/resources/updated, timeout: 0.01', 'None came within 10 ms.\nNothing is subscribed'],
    subscribe: ['subscribe: "kb://a"', 'error -32601'],
    finding: ['call: noise', 'allow: [framing/stdout-not-json]'],
    'not asked': ['call: login, answers: { elicitation: accept }', 'the server asked nothing'],
    'no answer left': ['call: ask, answers: { elicitation: [] }', 'The server asked "Who?"'],
  };
  const results = await run(
    scenario(Object.fromEntries(Object.entries(cases).map(([name, [step]]) => [name, [step]]))),
    toolbox(),
  );
  for (const [name, [, report]] of Object.entries(cases)) {
    expect(results[name], name).toMatchObject({ outcome: 'failed', report: expect.stringContaining(report) });
    expect(existsSync(results[name].trace)).toBe(true);
  }
});

test('values stay exact and carry on, pages are joined, and a test that passes leaves no trace', async () => {
  const folder = scratch();
  const steps = [
    'call: echo, args: { id: 9007199254740993, x: 1.0 }, expect: { text: \'{"id":9007199254740993,"x":1.0}\' }, save: { id: json.id }',
    'call: echo, args: { n: "${id}", s: "${id} of ${env:WHO}" }, expect: { json: { $exact: { n: 9007199254740993, s: 9007199254740993 of Ada } } }',
    'list: resources, expect: { resources: [{ uri: "kb://a" }, { uri: "kb://b" }] }',
    `read: "kb://{+path}", vars: { path: a/b c }, expect: { sha256: ${createHash('sha256').update('kb://a/b%20c').digest('hex')}, size: 12 }`,
    'call: ask, answers: { elicitation: { content: { name: "${env:WHO}" } } }, expect: { json: { content: { name: Ada } } }',
    'call: ask, answers: { elicitation: decline }, expect: { json: { action: decline } }',
    'call: fail, expect: { isError: true }',
    'call: noise',
    'send: notifications/roots/list_changed',
  ];
  const { a } = await run(`allow: [framing/*]\n${scenario({ a: steps })}`, toolbox(), {
    folder,
    environment: { WHO: 'Ada' },
  });
  expect(a.report).toBe('passed');
  expect(readdirSync(folder)).toEqual(['a.yaml']);
});

test('each test gets a fresh server, and a notification is waited for only once', async () => {
  const comment = [
    'subscribe: "desk://tickets/T-2"',
    'call: add_comment, args: { ticket: T-2, text: a }, expect: { text: { $contains: comment 1 } }',
  ];
  const updated = 'notifications/resources/updated, timeout: 0.05';
  const results = await run(
    scenario({
      twice: [...comment, `await: ${updated}`, `await: ${updated}`],
      other: [...comment, `await: ${updated}, expect: { uri: "desk://tickets/T-1" }`],
      none: [...comment, `awaitNone: ${updated}`],
      'none like it': [...comment, `awaitNone: ${updated}, expect: { uri: "desk://tickets/T-1" }`],
    }),
    { transport: 'demo' },
  );
  expect(results.twice.steps.map(({ outcome }) => outcome)).toEqual(['passed', 'passed', 'passed', 'failed']);
  expect(results.other.report).toContain('- "desk://tickets/T-1"\n  + "desk://tickets/T-2"');
  expect(results.none.report).toContain('One came');
  expect(results['none like it'].report).toBe('passed');
});

test("the demo's file passes in 2026-07-28 too, where not-found is another code", async () => {
  await using server = await startHttp(MODERN_DESK, '--http');
  const text = readFileSync(join(root, 'demo/support-desk.yaml'), 'utf8');
  for (const config of [nodeServer(MODERN_DESK), { transport: 'auto', url: server.url }]) {
    expect(Object.values(await run(text, config)).map(({ report }) => report)).toEqual(Array(4).fill('passed'));
  }
});

test('a snapshot must be stored first, and then notices all but what is ignored', async () => {
  const folder = scratch();
  const stored = () => JSON.parse(readFileSync(join(folder, 'a.snap.json'), 'utf8'));
  const clock = 'call: clock, snapshot: { ignore: [json.id, "content[*].json.at", json.now] }';
  const echo = (id) => `call: echo, args: { id: ${id} }, snapshot: true`;
  const runWith = async (steps, update = false) =>
    (await run(scenario({ a: steps }), toolbox(), { folder, update })).a.report;

  expect(await runWith([clock])).toContain('has no snapshot for it. Store one with --update');
  expect(existsSync(join(folder, 'a.snap.json'))).toBe(false);
  expect(await runWith([clock, echo('9007199254740993')], true)).toBe('2 snapshots stored');
  expect(stored()['a > call clock']).toEqual({ content: [{ type: 'text', json: { zone: 'UTC' } }] });
  expect(await runWith([clock, echo('9007199254740993')])).toBe('passed');
  expect(await runWith([echo('9007199254740992')])).toContain('content[0].json.id differs\n  - 9007199254740993');
  expect(await runWith(['call: clock, snapshot: { ignore: [content] }'], true)).toContain('would check nothing');
  expect(Object.keys(stored())).toHaveLength(2);
  expect(await runWith([clock], true)).toBe('passed');
  expect(Object.keys(stored())).toEqual(['a > call clock']);
});

test('no credential reaches a report, a snapshot or a trace, not even in part', async () => {
  const folder = scratch();
  const secret = `s3cr3t-"${'k'.repeat(300)}`;
  const text = scenario({
    inherited: ['call: env, snapshot: true', 'call: env, expect: { text: other }'],
    sent: ['call: echo, args: { note: "${env:API_KEY}", password: s3cr3t-in-the-file }, expect: { json: 1 }'],
    issued: ['call: login, snapshot: true', 'call: login, expect: { text: other }'],
  });
  const results = await run(text, toolbox(), { folder, update: true, environment: { API_KEY: secret } });
  const snapshots = readFileSync(join(folder, 'a.snap.json'), 'utf8');
  expect(results.inherited.report).toContain('The key is [redacted:API_KEY]');
  expect(JSON.stringify(results) + snapshots).not.toMatch(/s3cr3t|session-/);
  for (const { trace } of Object.values(results)) expect(readFileSync(trace, 'utf8')).not.toContain('s3cr3t');
});

test('a server that cannot start is tried once, and a run can be stopped', async () => {
  const text = scenario({ a: ['await: never, timeout: 0'], b: ['send: ping'] });
  const missing = await run(text, { transport: 'stdio', command: 'no-such-command', args: [] });
  expect(missing).toMatchObject({
    a: { cause: 'connection', report: expect.stringContaining('Command not found') },
    b: { outcome: 'unchecked' },
  });
  const stopped = await run(text, toolbox(), { signal: AbortSignal.timeout(300) });
  expect(stopped).toMatchObject({ a: { outcome: 'unchecked' }, b: { outcome: 'unchecked' } });
});

test('awaitNone fails once its subscription has dropped', async () => {
  const server = soundStdio(true, (s) => {
    const sound = s.on['subscriptions/listen'];
    let listen: unknown;
    s.on['subscriptions/listen'] = (params, id) => {
      listen = id;
      return sound(params, id);
    };
    s.on.drop = () => s.fail(listen, -32603, 'Boom') ?? {};
  });
  const steps = ['subscribe: "kb://a"', 'send: drop', 'awaitNone: notifications/resources/updated, timeout: 0.01'];
  expect((await run(scenario({ a: steps }), server)).a.report).toMatch(/subscription to kb:..a dropped.*Boom/);
});
