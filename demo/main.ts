// The demo server: a small support desk. Arguments: [--http [PORT]] [--faulty]
// The app runs it in a worker thread, so it uses nothing of the process but its arguments and standard streams.
import { STRAY_LOG_LINE } from './faults.ts';
import { parseOptions } from './options.ts';
import { createDeskServer } from './server.ts';
import { StdioTransport } from './stdio.ts';

async function main(): Promise<void> {
  const { httpPort, faulty } = parseOptions(process.argv.slice(2));
  if (httpPort !== undefined) {
    const { serveHttp } = await import('./http.ts');
    process.stdout.write(`${await serveHttp(httpPort, () => createDeskServer(faulty))}\n`);
    return;
  }
  if (faulty) process.stdout.write(`${STRAY_LOG_LINE}\n`);
  await createDeskServer(faulty).connect(new StdioTransport());
  process.stderr.write('support-desk: listening on stdio\n');
}

main().catch((error: Error) => {
  process.stderr.write(`support-desk: ${error.message}\n`);
  process.exitCode = 1;
});
