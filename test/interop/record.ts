// Records test/fixtures/interop again: `node test/interop/record.ts [FRAMEWORK...]`.
import { basename, join } from 'node:path';
import { toBytes, toText } from '#core/base/utf8.ts';
import { within } from '#core/base/within.ts';
import { complete } from '#core/client/completion.ts';
import { Connection } from '#core/client/connection.ts';
import { fetchCatalogue } from '#core/client/lists.ts';
import { perform } from '#core/client/perform.ts';
import { watch } from '#core/client/subscriptions.ts';
import type { TraceEvent } from '#core/protocol/events.ts';
import type { Channel, Direction } from '#core/protocol/frame.ts';
import { keyOf } from '#core/protocol/lists.ts';
import type { ParsedFrame } from '#core/protocol/parsed-frame.ts';
import { Recording } from '#core/trace/recording.ts';
import type { FrameOptions } from '#core/trace/writer.ts';
import { root } from '#test/servers/start.ts';
import { TARGETS, type Target } from './targets.ts';

const STATUS = 'interop://status';
const UPDATE_MS = 2000;
/** FastMCP would wrap the paths in its tracebacks across lines, where they cannot be found and cut. */
const PLAIN_LOGS = { FASTMCP_ENABLE_RICH_LOGGING: 'false', FASTMCP_SHOW_SERVER_BANNER: 'false' };

/** Leaves out what describes the machine. Messages and HTTP heads stay as they came. */
class AnonymousRecording extends Recording {
  override note(event: TraceEvent, flags?: number): ParsedFrame {
    if (event.type === 'spawn') return super.note({ type: 'spawn', file: basename(event.file), envNames: [] }, flags);
    if (event.type !== 'connect' || !event.target.command) return super.note(event, flags);
    const target = { ...event.target, command: basename(event.target.command), cwd: undefined };
    return super.note({ ...event, target }, flags);
  }

  override append(direction: Direction, channel: Channel, bytes: Uint8Array, options?: FrameOptions): ParsedFrame {
    const kept = channel === 'stderr' ? toBytes(toText(bytes).replace(/File "[^"]*[/\\]/, 'File "')) : bytes;
    return super.append(direction, channel, kept, options);
  }
}

async function tour(connection: Connection): Promise<void> {
  const { model } = connection.recording;
  const read = (uri: string | undefined): Promise<unknown> => perform(connection, 'resources/read', { uri });
  await fetchCatalogue(connection);
  for (const entry of model.catalogue.lists.resources.shown?.entries ?? []) await read(keyOf('resources', entry));
  for (const uri of ['interop://items/apple', 'interop://missing', 'interop://broken/now']) await read(uri);
  const ref = { type: 'ref/resource', uri: 'interop://items/{id}' };
  await complete(connection, { ref, name: 'id', value: 'ap', others: {} });

  const { state } = await watch(connection, STATUS);
  const updated = new Promise((resolve) =>
    model.observe(({ method }) => method === 'notifications/resources/updated' && resolve(method)),
  );
  await perform(connection, 'tools/call', { name: 'bump', arguments: {} });
  if (state === 'active') await within(UPDATE_MS, updated);
  await read(STATUS);
}

async function record({ name, framework, transport, pinned }: Target): Promise<void> {
  await framework.build();
  const server = await transport.start();
  const recording = new AnonymousRecording(join(root, 'test/fixtures/interop', `${name}.sonde`));
  const connection = new Connection({ ...server.config, name: framework.id, revision: pinned }, recording, {
    environment: async () => ({ ...process.env, ...PLAIN_LOGS }),
  });
  try {
    await connection.open();
    await tour(connection);
  } finally {
    await connection.close();
    await server.stop();
    recording.close();
  }
  console.log(`${name}: ${recording.length} frames`);
}

const chosen = process.argv.slice(2);
const unknown = chosen.find((id) => !TARGETS.some(({ framework }) => framework.id === id));
if (unknown) throw new Error(`test/interop/frameworks.ts has no framework "${unknown}".`);
for (const target of TARGETS) if (chosen.length === 0 || chosen.includes(target.framework.id)) await record(target);
