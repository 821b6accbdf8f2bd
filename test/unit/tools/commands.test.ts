import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { joinCommandLine } from '#core/base/command-line.ts';
import { scripted } from '#test/servers/script.ts';
import { nodeServer, root } from '#test/servers/start.ts';
import { MODERN_TASKS } from '#test/servers/tasks.ts';
import { CLI, sonde, target } from '../cli/run.ts';
import { scratch } from '../scratch.ts';

const ASKING = target(nodeServer(join(root, 'test/servers/asking.ts')));

function answersFile(text: string) {
  const path = join(scratch(), 'answers.yaml');
  writeFileSync(path, text);
  return ['--answers', path];
}

test('sonde prompt prints a conversation', async () => {
  const { stdout, code } = await sonde(['prompt', 'draft_reply', '--args', '{"ticket":"T-1"}', '--demo']);
  expect(stdout).toMatch(/^--- user\n.*Charged twice/s);
  expect(code).toBe(0);
});

test('a read takes its answers from a file as people save it, and its roots from options', async () => {
  const answers = answersFile('\ufeff# who\r\nelicitation:\r\n  - content: { name: Ada }\r\n');
  const { stdout, code } = await sonde(['read', 'vault://ledger', ...answers, '--root', 'demo', ...ASKING]);
  expect(JSON.parse(stdout)).toEqual({
    name: 'Ada',
    year: 2026,
    roots: [{ uri: pathToFileURL('demo').href, name: 'demo' }],
  });
  expect(code).toBe(0);
});

test('with no terminal and no file it fails at once, and says how to answer', async () => {
  const { stderr, code } = await sonde(['read', 'vault://ledger', ...ASKING]);
  expect(stderr).toContain('--answers FILE');
  expect(code).toBe(1);
});

test('a file that runs out or is wrong is named', async () => {
  const empty = await sonde(['prompt', 'haiku', ...answersFile('sampling: []'), ...ASKING]);
  expect(empty).toMatchObject({ code: 1, stderr: expect.stringContaining('has no answer left') });
  const wrong = await sonde(['prompt', 'haiku', ...answersFile('samples: []'), ...ASKING]);
  expect(wrong).toMatchObject({ code: 2, stderr: expect.stringContaining('answers.yaml: "samples" is unknown') });
});

test("a task's outcome is printed as the result, and decides the exit code", async () => {
  const answers = answersFile('{"elicitation": {"content": {"name": "Ada"}}}');
  expect(await sonde(['call', 'asks', ...answers, ...target(MODERN_TASKS)])).toMatchObject({
    code: 0,
    stdout: 'Hello, Ada\n',
  });
  const failed = await sonde(['call', 'fails', '--json', ...target(MODERN_TASKS)]);
  expect(JSON.parse(failed.stdout)).toEqual({ error: { code: -32603, message: 'The disk is full' } });
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining('The disk is full') });
  expect((await sonde(['call', 'refuses', ...target(MODERN_TASKS)])).code).toBe(1);
});

test('the client says of itself what the options say, and digits pass both ways', async () => {
  const mirror = scripted((server) => {
    const { initialize } = server.on;
    let hello = '';
    server.on.initialize = (params, id) => {
      hello = JSON.stringify(params);
      return initialize?.(params, id);
    };
    server.on['tools/call'] = (_, id) =>
      void server.write(
        `{"jsonrpc":"2.0","id":${id},"result":{"content":[],"row":1234567890123456789,"hello":${hello}}}\n`,
      );
  });
  const options = ['--client-name', 'host', '--client-version', '9', '--capabilities', '{"sampling":{}}'];
  const { stdout } = await sonde(['call', 't', '--json', ...options, ...target(mirror)]);
  expect(stdout).toContain('1234567890123456789');
  expect(JSON.parse(stdout).hello).toMatchObject({
    clientInfo: { name: 'host', version: '9' },
    capabilities: { sampling: {} },
  });
});

const hasScript = process.platform === 'linux' && spawnSync('script', ['--version']).status === 0;

test('on a terminal it asks, field by field', async ({ skip }) => {
  if (!hasScript) skip("util-linux's script, which provides the terminal, is absent");
  const command = joinCommandLine([process.execPath, CLI, 'read', 'vault://ledger', '--root', 'demo', ...ASKING]);
  const child = spawn('script', ['-qec', command, '/dev/null'], { env: { ...process.env, SONDE_HOME: scratch() } });
  const dialogue = [
    ['[c]ancel: ', 'a'],
    ['name (string): ', 'Ada'],
    ['default 2026): ', 'soon'],
    ['must be "integer"', '1999'],
  ];
  let screen = '';
  child.stdout.on('data', (chunk) => {
    screen += chunk;
    if (dialogue[0] && screen.includes(dialogue[0][0] as string)) child.stdin.write(`${dialogue.shift()?.[1]}\r`);
  });
  expect((await once(child, 'close'))[0]).toBe(0);
  expect(screen).toContain('{"name":"Ada","year":1999');
});
