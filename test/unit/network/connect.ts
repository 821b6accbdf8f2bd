import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Connection, type ConnectionOptions } from '#core/client/connection.ts';
import type { HttpConfig } from '#core/config/server-config.ts';
import { Recording } from '#core/trace/recording.ts';
import { scratch } from '../scratch.ts';

/** Stops a server when the test is over. */
export async function started<Server extends { stop(): Promise<void> }>(starting: Promise<Server>) {
  const server = await starting;
  onTestFinished(server.stop);
  return server;
}

/** A real connection, not yet open, that sees none of this machine's proxy variables. */
export function connectionTo(
  url: string,
  config: Partial<HttpConfig> = {},
  { env = {}, ...options }: ConnectionOptions & { env?: NodeJS.ProcessEnv } = {},
) {
  const folder = scratch();
  const recording = new Recording(join(folder, 'trace.sonde'));
  const connection = new Connection({ transport: 'http', url, ...config }, recording, {
    environment: async () => env,
    ...options,
  });
  onTestFinished(async () => {
    await connection.close();
    recording.close();
  });
  return Object.assign(connection, {
    read: async (uri = 'notes://public') => (await connection.request('resources/read', { uri })).exchange,
    /** The cause with which opening fails. */
    failure: () =>
      connection.open().then(
        () => 'It opened.',
        (error: Error) => error.message,
      ),
    step: (name: string) => connection.run.steps.findLast((step) => step.name === name),
    file() {
      recording.flush();
      return readFileSync(recording.path as string, 'utf8');
    },
  });
}
