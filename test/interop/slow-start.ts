// Runs `COMMAND [ARG...]`, but only once the client has sent two lines. So however fast the machine is, the server
// finds both the probe and `initialize` waiting, as one that is slow to start does.
import { spawn } from 'node:child_process';
import { PassThrough } from 'node:stream';

const [command, ...args] = process.argv.slice(2);
const waiting = process.stdin.pipe(new PassThrough());
let lines = 0;

process.stdin.on('data', function count(chunk: Buffer) {
  lines += chunk.toString().split('\n').length - 1;
  if (lines < 2) return;
  process.stdin.off('data', count);
  const server = spawn(command, args, { stdio: ['pipe', 'inherit', 'inherit'] });
  waiting.pipe(server.stdin);
  server.on('exit', (code) => process.exit(code ?? 1));
});
