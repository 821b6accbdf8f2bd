// Records test/fixtures/interop again: `node test/interop/record.ts [FRAMEWORK...]`.

import { basename, join } from 'node:path';
import { toBytes, toText } from '#core/base/utf8.ts';
import { within } from '#core/base/within.ts';
import { watch } from '#core/client/subscriptions.ts';
import { keyOf } from '#core/protocol/lists.ts';
import { requestOf } from '#core/session/operations/index.ts';
import { ServerSession } from '#core/session/server-session.ts';
import { suggestionsFor } from '#core/session/suggestions.ts';
import type { Recording } from '#core/trace/recording.ts';
import { root } from '#test/servers/start.ts';
import { TARGETS, type Target } from './targets.ts';

const STATUS = 'interop://status';
const UPDATE_MS = 2000;
/** FastMCP would wrap the paths in its tracebacks across lines, where they cannot be found and cut. */
const PLAIN_LOGS = { FASTMCP_ENABLE_RICH_LOGGING: 'false', FASTMCP_SHOW_SERVER_BANNER: 'false' };

/** Leaves out what describes the machine. Messages and HTTP heads stay as they came. */
function anonymise(recording: Recording): void {
  const [note, append] = [recording.note.bind(recording), recording.append.bind(recording)];
  recording.note = (event, flags) => {
    if (event.type === 'spawn') return note({ type: 'spawn', file: basename(event.file), envNames: [] }, flags);
    if (event.type !== 'connect' || !event.target.command) return note(event, flags);
    const target = { ...event.target, command: basename(event.target.command), cwd: undefined };
    return note({ ...event, target }, flags);
  };
  recording.append = (direction, channel, bytes, options) => {
    const kept = channel === 'stderr' ? toBytes(toText(bytes).replace(/File "[^"]*[/\\]/, 'File "')) : bytes;
    return append(direction, channel, kept, options);
  };
}

async function tour(session: ServerSession): Promise<void> {
  const { connection } = session;
  const perform = (method: string, params) => session.perform(requestOf(method, params));
  const { model } = connection.recording;
  const read = (uri: string | undefined): Promise<unknown> => perform('resources/read', { uri });
  await session.listAll();
  for (const entry of model.catalogue.lists.resources.shown?.entries ?? []) await read(keyOf('resources', entry));
  for (const uri of ['interop://items/apple', 'interop://missing', 'interop://broken/now']) await read(uri);
  const ref = { type: 'ref/resource', uri: 'interop://items/{id}' };
  await suggestionsFor(session, { ref, name: 'id', value: 'ap', others: {} });

  const { state } = await watch(connection, STATUS);
  const updated = new Promise((resolve) =>
    model.observe(({ method }) => method === 'notifications/resources/updated' && resolve(method)),
  );
  await perform('tools/call', { name: 'bump', arguments: {} });
  if (state === 'active') await within(UPDATE_MS, updated);
  await read(STATUS);
}

async function record({ name, framework, transport, pinned }: Target): Promise<void> {
  await framework.build();
  const server = await transport.start();
  const session = new ServerSession(
    { ...server.config, name: framework.id, revision: pinned },
    {
      path: join(root, 'test/fixtures/interop', `${name}.sonde`),
      environment: async () => ({ ...process.env, ...PLAIN_LOGS }),
    },
  );
  anonymise(session.trace);
  try {
    await session.connection.open();
    await tour(session);
  } finally {
    await session.close();
    await server.stop();
  }
  console.log(`${name}: ${session.trace.length} frames`);
}

const chosen = process.argv.slice(2);
const unknown = chosen.find((id) => !TARGETS.some(({ framework }) => framework.id === id));
if (unknown) throw new Error(`test/interop/frameworks.ts has no framework "${unknown}".`);
for (const target of TARGETS) if (chosen.length === 0 || chosen.includes(target.framework.id)) await record(target);
