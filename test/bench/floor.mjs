// The least a Node client can do with a stdio server: spawn, shake hands, send one request (for every page), and
// split, parse and append what comes back.
//
//   node floor.mjs print|time METHOD URI REPEATS SERVER_ARGS...
//
// `print` prints the result. `time` also appends to a file, and prints the milliseconds since the spawn and those
// that each request took.
import { spawn } from 'node:child_process';
import { mkdtempSync, openSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const [mode, method, uri, repeats, ...serverArgs] = process.argv.slice(2);
const folder = mode === 'time' && mkdtempSync(join(tmpdir(), 'sonde-floor-'));
const file = folder && openSync(join(folder, 'bytes'), 'w');
const spawned = performance.now();
const server = spawn(process.execPath, serverArgs, { stdio: ['pipe', 'pipe', 'inherit'] });
const requestMs = [];
let sent = 0;
let id = 0;

function request(name, params) {
  sent = performance.now();
  server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: ++id, method: name, params })}\n`);
}

function receive({ id: answered, result }) {
  if (answered === undefined) return;
  if (answered === 1) {
    server.stdin.write('{"jsonrpc":"2.0","method":"notifications/initialized"}\n');
    return request(method, { uri });
  }
  requestMs.push(performance.now() - sent);
  if (!folder) console.log(JSON.stringify(result, null, 2));
  if (result.nextCursor || requestMs.length < Number(repeats))
    return request(method, { uri, cursor: result.nextCursor });
  if (folder) console.log(JSON.stringify({ totalMs: performance.now() - spawned, requestMs }));
  if (folder) rmSync(folder, { recursive: true });
  server.stdin.end();
}

let held = [];
server.stdout.on('data', (chunk) => {
  if (file) writeSync(file, chunk);
  let start = 0;
  for (let end = chunk.indexOf(10); end >= 0; start = end + 1, end = chunk.indexOf(10, start)) {
    const line =
      held.length > 0
        ? Buffer.concat([...held, chunk.subarray(start, end)]).toString()
        : chunk.toString('utf8', start, end);
    held = [];
    receive(JSON.parse(line));
  }
  if (start < chunk.length) held.push(chunk.subarray(start));
});
request('initialize', {
  protocolVersion: '2025-11-25',
  capabilities: {},
  clientInfo: { name: 'floor', version: '1.0.0' },
});
