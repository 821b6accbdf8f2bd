import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sonde } from '../cli/run.ts';
import { scratch } from '../scratch.ts';
import { Traffic } from './traffic.ts';

const folder = scratch();

const path = join(folder, 'run.sonde');
const traffic = new Traffic(path).handshake();
traffic.round(1);
traffic.raw('in', 'stdio', 'up \x1b[2J');
traffic.trace.close();

const framesIn = (stdout: string) =>
  stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line).frame);

test('prints readable rows with controls spelled out', async () => {
  const { stdout, code } = await sonde(['trace', path, '--paired', '--filter', 'is:error']);
  expect(code).toBe(0);
  expect(stdout.trimEnd().split('\n')).toEqual([
    ' 9    0.077s -> resources/read  desk://gone/1  -32002  (10 ms, 79 B)',
    '18    0.104s <- up \\x1b[2J  not JSON  (7 B)',
  ]);
});

test.each([
  [['--filter', 'code:-32002'], [13]],
  [
    ['--filter', 'code:-32002', '--paired'],
    [9, 13],
  ],
  [
    ['--filter', '-dir:in frame>6'],
    [7, 8, 9],
  ],
  [['--filter', 'finding:error is:junk'], [18]],
])('--json %j prints one frame a line', async (options, frames) => {
  expect(framesIn((await sonde(['trace', path, '--json', ...options])).stdout)).toEqual(frames);
});

test('takes plain JSON-RPC lines, and keeps every digit', async () => {
  const lines = join(folder, 'lines.jsonl');
  const reply = '{"jsonrpc":"2.0", "id":1,"result":{"n":9007199254740993}}';
  writeFileSync(lines, `{"jsonrpc":"2.0","id":1,"method":"ping"}\n${reply}\n`);
  expect((await sonde(['trace', lines, '--json', '--filter', 'is:response'])).stdout).toContain(
    `"message":${reply}}\n`,
  );
});

test('points at a fault in the filter, and exits with 2', async () => {
  const { stdout, stderr, code } = await sonde(['trace', path, '--filter', 'is:error ms>fast']);
  expect([stdout, code]).toEqual(['', 2]);
  expect(stderr).toContain('\n  is:error ms>fast\n              ^^^^\n');
});
