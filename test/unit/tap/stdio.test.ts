import { once } from 'node:events';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TapRecorder } from '#core/jobs/tap/recorder.ts';
import { tapSetup } from '#core/jobs/tap/setup.ts';
import { FLAG } from '#core/protocol/frame.ts';
import { recentTraces } from '#core/trace/recent-list.ts';
import { EVERYTHING, nodeServer } from '#test/servers/start.ts';
import { sonde } from '../cli/run.ts';
import { runs } from '../runs.ts';
import { framesOf, read, scratch } from '../trace/scratch.ts';
import { SONDE, startTap } from './start-tap.ts';

const script = (source: string) => ['--', process.execPath, '-e', source];
const ECHO = script('process.stdin.pipe(process.stdout); process.stdin.pipe(process.stderr)');
const posix = test.skipIf(process.platform === 'win32');

/** The bytes of one pipe, put together again from the trace. */
const streamIn = (frames: ReturnType<typeof framesOf>, direction: string, channel: string) =>
  frames
    .filter((frame) => frame.direction === direction && frame.channel === channel)
    .map(({ text, flags }) => (flags & FLAG.unterminated ? text : `${text}\n`))
    .join('');

test('under any chunking, every byte is passed on at once and recorded', async () => {
  const path = scratch()('tap.sonde');
  const piece = fc.oneof(
    fc.uint8Array({ maxLength: 40 }),
    fc
      .constantFrom('\n', '\r\n', '\ufeff', '😀', '{"jsonrpc":"2.0","id":9007199254740993}\n')
      .map((text) => Buffer.from(text)),
    fc.nat(200_000).map((size) => Buffer.alloc(size % 7 ? size % 100 : size, 'é')),
  );
  const sizes = fc.infiniteStream(fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 300 })));
  const property = fc.asyncProperty(fc.array(piece, { maxLength: 150, size: 'max' }), sizes, async (pieces, cuts) => {
    const bytes = Buffer.concat(pieces);
    const tap = startTap(['--trace', path, ...ECHO]);
    // Each chunk is awaited, so that it arrives alone, and a tap that waited for a line feed would hang.
    for (let sent = 0, count = 0; sent < bytes.length; count++) {
      const chunk = bytes.subarray(sent, sent + cuts.next().value * (count < 100 ? 1 : 500));
      tap.child.stdin.write(chunk);
      sent += chunk.length;
      await tap.until('stdout', sent);
    }
    tap.child.stdin.end();
    const text = bytes.toString('latin1');
    expect(await tap.ended).toEqual({ code: 0, signal: null, stdout: text, stderr: text });
    const frames = framesOf(await read(path));
    expect(streamIn(frames, 'out', 'stdio')).toBe(text);
    expect(streamIn(frames, 'in', 'stdio')).toBe(text);
    expect(streamIn(frames, 'in', 'stderr')).toBe(text);
  });
  await fc.assert(property, { ...runs(10), endOnFailure: true });
});

test('arguments and the exit code pass through, also while stdin is open', async () => {
  scratch();
  const source = 'console.log(process.argv.slice(1).join("|")); process.exitCode = 42';
  const ended = await startTap([...script(source), '--', '${env:HOME}', '--help', '']).ended;
  expect(ended).toEqual({ code: 42, signal: null, stdout: '${env:HOME}|--help|\n', stderr: '' });
  const [recent] = await recentTraces(1);
  expect(recent).toMatchObject({ tap: true, running: false });
  expect((await read(recent?.path as string)).model.run.failure?.cause).toContain('exited with code 42');
});

posix.for(['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGUSR1'] as const)('%s reaches the server', async (signal) => {
  scratch();
  const tap = startTap(script(`process.on('${signal}', () => process.exit(7)); process.stdin.resume(); console.log()`));
  await tap.until('stdout', 1);
  tap.child.kill(signal);
  expect(await tap.ended).toMatchObject({ code: 7, stderr: '' });
});

posix.for(['SIGTERM', 'SIGKILL'])('a server that dies of %s takes the tap the same way', async (signal) => {
  scratch();
  const ended = await startTap(script(`process.kill(process.pid, '${signal}')`)).ended;
  expect(ended).toMatchObject({ code: null, signal });
});

posix.for(['', "process.on('SIGINT', () => process.exit(130));"])(
  'a host that stops its server with SIGINT causes no failure: %j',
  async (handler) => {
    const path = scratch()('tap.sonde');
    const tap = startTap(['--trace', path, ...script(`${handler} process.stdin.resume(); console.error('Up')`)]);
    await tap.until('stderr', 1);
    tap.child.kill('SIGINT');
    await tap.ended;
    const { run, failures } = (await read(path)).model;
    expect([run.state, run.failure, failures]).toEqual(['closed', undefined, []]);
    expect((await sonde(['trace', path, '--filter', 'is:error'])).stdout).toBe('');
  },
);

posix('the host sees the end of stdout while the server lives on', async () => {
  scratch();
  await using tap = startTap(['--', 'sh', '-c', 'exec >&-; read line; exit 5']);
  await once(tap.child.stdout, 'end');
  tap.child.stdin.write('\n');
  expect((await tap.ended).code).toBe(5);
});

posix('a server that leaves its pipes to a child of its own does not keep the tap alive', async () => {
  scratch();
  const { code, stdout } = await startTap(['--', 'sh', '-c', 'sleep 600 & echo $!; exit 4']).ended;
  process.kill(Number(stdout));
  expect(code).toBe(4);
});

test('a host that does not read holds the server up, can still write, and loses nothing', async () => {
  scratch();
  const flood = `process.stdout.write(Buffer.alloc(30e6, 'x'.repeat(999) + '\\n'), () => console.error('written'));
    let size = 0;
    process.stdin.on('data', (chunk) => { size += chunk.length; }).on('end', () => console.error(size));`;
  const tap = startTap(script(flood));
  tap.child.stdout.pause();
  tap.child.stdin.end(Buffer.alloc(60e6, `${'y'.repeat(999)}\n`));
  await tap.until('stderr', 1);
  tap.child.stdout.resume();
  const { stdout, stderr } = await tap.ended;
  expect([stdout.length, stderr]).toEqual([30e6, '60000000\nwritten\n']);
});

test('secrets of the environment and the arguments reach the host as they are, and no file', async () => {
  const path = scratch()('tap.sonde');
  const env = { DESK_API_KEY: 'hush-environment', DESK_PRIVATE_KEY: 'hush-line-one\nhush-line-two' };
  const source = 'console.log(process.env.DESK_API_KEY); console.error(process.env.DESK_PRIVATE_KEY)';
  const ended = await startTap(['--trace', path, ...script(source), '--', '--token', 'hush-argument'], env).ended;
  expect(ended).toMatchObject({ stdout: 'hush-environment\n', stderr: `${env.DESK_PRIVATE_KEY}\n` });
  expect(readFileSync(path, 'utf8')).toContain('[redacted:DESK_API_KEY]');
  expect(readFileSync(path, 'utf8')).not.toContain('hush');
  if (process.platform !== 'win32') expect(statSync(path).mode & 0o777).toBe(0o600);
});

test.for(['a home that cannot be written', 'a full disk'])(
  '%s does not disturb the host',
  async (trouble, { skip }) => {
    const at = scratch();
    writeFileSync(at('home'), 'a file where the folder should be');
    skip(trouble === 'a full disk' && !existsSync('/dev/full'), 'This system has no /dev/full.');
    const tap = startTap([
      ...(trouble === 'a full disk' ? ['--trace', '/dev/full'] : []),
      ...script('process.stdin.pipe(process.stdout)'),
    ]);
    const text = 'a line\n'.repeat(200_000);
    tap.child.stdin.end(text);
    const { code, stdout, stderr } = await tap.ended;
    expect([code, stdout === text]).toEqual([0, true]);
    expect(stderr).toMatch(/^sonde: The tap goes on without recording\. E[A-Z]+: [^\n]*\n$/);
  },
);

test.for(['its limit', 'an exception'])(
  'the recorder stops at %s, says so once, and leaves a whole trace',
  async (how) => {
    const path = scratch()('tap.sonde');
    const causes: string[] = [];
    const limits = { traceBytes: 1e9, traceFrames: how === 'its limit' ? 1 : 100 };
    const recorder = new TapRecorder({ path, secrets: [], limits, onStop: (cause) => causes.push(cause) });
    recorder.append('in', 'stdio', Buffer.from('kept'));
    recorder.guard(() => JSON.parse('{'));
    recorder.append('in', 'stdio', Buffer.from('dropped'));
    recorder.close();
    expect(causes).toEqual([expect.stringContaining(how === 'its limit' ? 'limit' : 'JSON')]);
    const texts = framesOf(await read(path)).map(({ text }) => text);
    expect(texts).toEqual(['kept', expect.stringContaining('stopped recording')]);
  },
);

test('a command that is not found is named on stderr and in the trace', async () => {
  const path = scratch()('tap.sonde');
  const ended = await startTap(['--trace', path, '--', 'no-such-server']).ended;
  expect(ended).toMatchObject({ code: 3, stdout: '', stderr: expect.stringContaining('Command not found') });
  expect((await read(path)).model.run.failure?.cause).toContain('no-such-server');
});

test("the snippet works from a host with no PATH, and the SDK's client works through it", async () => {
  scratch();
  const { snippets, warning } = await tapSetup({ ...nodeServer(EVERYTHING), name: 'all' }, 1, process.env);
  const entry = JSON.parse(snippets.find(({ host }) => host === 'Claude Desktop')?.text as string).mcpServers.all;
  const client = new Client({ name: 'host', version: '1' });
  await client.connect(new StdioClientTransport({ ...entry, env: { ...entry.env, PATH: '' }, stderr: 'ignore' }));
  expect((await client.callTool({ name: 'echo', arguments: { message: 'hi' } })).content).toMatchObject([
    { text: 'Echo: hi' },
  ]);
  const [running] = await recentTraces(0);
  expect([running, warning]).toMatchObject([{ name: 'all', tap: true, running: true }, undefined]);
  await client.close();
  const { run, failures } = (await read(running?.path as string)).model;
  expect([run.tap, run.state, run.serverInfo?.name, failures]).toEqual([true, 'closed', 'mcp-servers/everything', []]);
});

test('without Node, the set-up says what is needed', async () => {
  scratch();
  expect((await tapSetup(nodeServer('server.js'), 1, { PATH: '/absent' })).warning).toContain('Node.js 20');
});

test('a secret is kept out of the trace wherever the chunks divide it', async () => {
  const path = scratch()('tap.sonde');
  const text = 'one\nsay hush-hush-hush\ntwo\n';
  const tap = startTap(['--trace', path, ...ECHO], { DESK_TOKEN: 'hush-hush-hush' });
  for (let cut = 1; cut < text.length; cut++) {
    tap.child.stdin.write(text.slice(0, cut));
    await tap.until('stdout', (cut - 1) * text.length + cut);
    tap.child.stdin.write(text.slice(cut));
    await tap.until('stdout', cut * text.length);
  }
  tap.child.stdin.end();
  await tap.ended;
  const redacted = 'one\nsay [redacted:DESK_TOKEN]\ntwo\n'.repeat(text.length - 1);
  expect(streamIn(framesOf(await read(path)), 'in', 'stdio')).toBe(redacted);
  expect(readFileSync(path, 'utf8')).not.toContain('hush');
});

posix('when the host closes its end of stdout, the server finds out and decides', async () => {
  scratch();
  const tap = startTap(script(`process.stdout.on('error', () => process.exit(9)); setInterval(console.log, 5)`));
  await tap.until('stdout', 1);
  tap.child.stdout.destroy();
  expect(await tap.ended).toMatchObject({ code: 9, stderr: '' });
});

test('an entry that has a tap gets no second one, and one that taps itself by name is refused', async () => {
  const at = scratch();
  const tapped = { transport: 'stdio' as const, name: 'a', command: 'sonde', args: ['tap', '--', 'node', 'server.js'] };
  const { snippets } = await tapSetup(tapped, 1, process.env);
  const { args } = JSON.parse(snippets.find(({ host }) => host === 'Cursor')?.text as string).mcpServers.a;
  expect(args).toEqual([SONDE, 'tap', '--name', 'a', '--', 'node', 'server.js']);

  const itself = ['--server', 'a', '--config', at('mcp.json')];
  writeFileSync(
    at('mcp.json'),
    JSON.stringify({ mcpServers: { a: { command: process.execPath, args: [SONDE, 'tap', ...itself] } } }),
  );
  expect(await startTap(itself).ended).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('is this tap itself'),
  });
});
