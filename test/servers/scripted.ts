import { createInterface } from 'node:readline';
import { Script } from './script.ts';

// A stdio server whose behaviour is the function in its first argument. See `scripted` in script.ts.
const script = new Script((text) => process.stdout.write(text));
await new Function(`return ${process.argv[2]}`)()(script, ...JSON.parse(process.argv[3] ?? '[]'));
for await (const line of createInterface({ input: process.stdin }))
  if (line.trim()) void script.receive(JSON.parse(line));
