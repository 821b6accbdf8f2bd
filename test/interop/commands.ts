import { afterAll, beforeAll } from 'vitest';
import type { RunningServer } from './launch.ts';
import { targetsOf } from './targets.ts';

export function testCommands(id: string): Record<string, RunningServer> {
  const [{ framework }] = targetsOf(id);
  const servers = Object.fromEntries(framework.transports.map(({ name }) => [name, {} as RunningServer]));
  beforeAll(async () => {
    await framework.build();
    for (const transport of framework.transports) Object.assign(servers[transport.name], await transport.start());
  });
  afterAll(() => Promise.all(Object.values(servers).map((server) => server.stop?.())));
  return servers;
}
