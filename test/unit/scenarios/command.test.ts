import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '#test/servers/start.ts';
import { sonde } from '#test/unit/cli/run.ts';
import { scratch } from '../scratch.ts';
import { scenario } from './run.ts';

const DEMO_FILE = join(root, 'demo/support-desk.yaml');

function written(text: string) {
  const path = join(scratch(), 'a.yaml');
  writeFileSync(path, text);
  return path;
}

test("the frozen version 1 file and the demo's file pass", async () => {
  const { stdout, code } = await sonde([
    'test',
    join(root, 'test/fixtures/scenarios/version-1.yaml'),
    DEMO_FILE,
    '--jobs',
    '2',
  ]);
  expect(stdout).toMatch(/\n7 passed in /);
  expect(code).toBe(0);
});

test('the first example of the manual passes, with a target that wins over its server', async () => {
  const [, example] = /```yaml\n(.*?)```/s.exec(readFileSync(join(root, 'docs/scenarios.md'), 'utf8'));
  expect(await sonde(['test', written(example), '--demo'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('1 passed'),
  });
});

test('a failure is exit 1, in JSON and JUnit, and its trace names the frame', async () => {
  const folder = scratch();
  const [junit, traces] = [join(folder, 'reports/junit.xml'), join(folder, 'traces')];
  const args = ['test', DEMO_FILE, '--name', 'A CHART', '--json', '--junit', junit, '--traces', traces];
  const { stdout, code } = await sonde([...args, '--demo', '--faulty']);
  expect(code).toBe(1);
  const [{ trace, frame, line }, ...others] = JSON.parse(stdout).suites[0].cases;
  expect(others).toEqual([]);
  expect(readFileSync(DEMO_FILE, 'utf8').split('\n')[line - 1]).toContain('mimeType: image/png');
  expect(readFileSync(junit, 'utf8')).toMatch(/tests="1" failures="1".*<failure .*image\/jpeg/s);
  const frames = (await sonde(['trace', trace, '--json'])).stdout
    .trim()
    .split('\n')
    .map((each) => JSON.parse(each));
  expect(frames.at(-1).event).toMatchObject({ type: 'note', topic: 'failure', data: { frame } });
  expect(frames[frame].message.result.contents[0].mimeType).toBe('image/jpeg');

  expect((await sonde(args)).code).toBe(0);
  expect(existsSync(trace)).toBe(false);
});

test.each([
  [[DEMO_FILE, '--name', 'nothing like it'], 2, 'No test has "nothing like it" in its name'],
  [[DEMO_FILE, written('')], 2, 'a.yaml:1: The file is empty'],
  [['missing.yaml'], 2, 'there is no such file'],
  [[written(scenario({ a: ['send: ping'] }))], 2, 'has no "server", so give a TARGET'],
  [['--junit', written('precious'), DEMO_FILE], 2, 'would be overwritten'],
  [
    [written(`server: { command: "\${env:SONDE_UNSET}" }\n${scenario({ a: ['send: ping'] })}`)],
    2,
    'SONDE_UNSET is not set',
  ],
  [[DEMO_FILE, '--', 'no-such-command'], 3, '1 failed, 0 passed, 3 not checked'],
])('sonde test %j exits with %i', async (args, expected, text) => {
  const { stdout, stderr, code } = await sonde(['test', ...args]);
  expect(stdout + stderr).toContain(text);
  expect(code).toBe(expected);
});
