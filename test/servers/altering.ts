// Relays a stdio server, and alters the bodies in its results: `node altering.ts COMMAND ARGS...`.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const [command, ...args] = process.argv.slice(2);
const server = spawn(command, args, { stdio: ['inherit', 'pipe', 'inherit'] });
process.on('SIGTERM', () => server.kill());

function altered(key, value) {
  if (typeof value !== 'string') return value;
  if (key === 'text') return value.replace(/[a-z]/i, (letter) => (letter === 'x' ? 'y' : 'x'));
  return key === 'blob' || key === 'data' ? `AAAA${value}` : value;
}

for await (const line of createInterface({ input: server.stdout })) {
  const { result } = JSON.parse(line);
  console.log(result && !result.inputRequests ? JSON.stringify(JSON.parse(line, altered)) : line);
}
