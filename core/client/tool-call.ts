import { oneLine } from '#core/base/display.ts';
import { at, type JsonObject, stringAt } from '#core/base/json/value.ts';
import type { Listing } from '#core/protocol/catalogue.ts';
import { CODE } from '#core/protocol/error-codes.ts';
import { keyOf } from '#core/protocol/lists.ts';
import { isModern, LATEST_LEGACY } from '#core/protocol/revisions.ts';
import type { Run } from '#core/protocol/run.ts';
import { headerAnnotations, paramHeaders } from '#core/protocol/tool-headers.ts';
import type { Connection } from './connection.ts';
import { fetchList } from './lists.ts';
import type { RequestOptions } from './messenger.ts';
import type { Reply } from './reply.ts';

export interface CallOptions extends RequestOptions {
  /** Call a tool although its `x-mcp-header` is invalid. */
  insist?: boolean;
}

/** Hosts must drop the tool, so Sonde calls it only when the user insists. */
export class InvalidToolError extends Error {}

export const mirrorsHeaders = (run: Run): boolean => isModern(run.revision) && run.target.transport === 'http';

/** Whether the client chooses to have a call run as a task. With the extension, the server alone does. */
export const takesTaskRequests = (run: Run): boolean =>
  run.revision === LATEST_LEGACY && at(run.capabilities, 'tasks', 'requests', 'tools', 'call') !== undefined;

const listings = new WeakMap<Connection, Promise<Listing>>();

/** Calls made together share one fetch. */
function listTools(connection: Connection): Promise<Listing> {
  const listing = listings.get(connection) ?? fetchList(connection, 'tools').finally(() => listings.delete(connection));
  listings.set(connection, listing);
  return listing;
}

async function definitionOf(connection: Connection, name: string, refresh: boolean): Promise<unknown> {
  const { catalogue } = connection.recording.model;
  const { shown } = catalogue.lists.tools;
  const isCurrent = (shown?.pages[0]?.frame ?? -1) >= connection.run.firstFrame;
  const known = isCurrent && !refresh ? catalogue.find('tools', name) : undefined;
  return known ?? (await listTools(connection)).entries.find((entry) => keyOf('tools', entry) === name);
}

function headersFor(tool: unknown, params: JsonObject | undefined, { insist }: CallOptions): Record<string, string> {
  const annotations = headerAnnotations(at(tool, 'inputSchema'));
  const [problem] = annotations.problems;
  if (problem && !insist) {
    const name = oneLine(stringAt(tool, 'name') ?? '');
    throw new InvalidToolError(`Over HTTP, hosts must drop the tool "${name}": ${problem.message}`);
  }
  return paramHeaders(annotations, params?.arguments);
}

/** Sends one `tools/call` with what the tool's definition demands, which is listed first where that matters. */
export async function sendToolCall(
  connection: Connection,
  params: JsonObject | undefined,
  options: CallOptions,
): Promise<Reply> {
  const { run } = connection;
  const name = stringAt(params, 'name');
  if (name === undefined || options.verbatim || !(mirrorsHeaders(run) || takesTaskRequests(run)))
    return connection.request('tools/call', params, options);

  const tool = await definitionOf(connection, name, false);
  if (takesTaskRequests(run)) {
    const needsTask = at(tool, 'execution', 'taskSupport') === 'required';
    return connection.request('tools/call', needsTask ? { ...params, task: params?.task ?? {} } : params, options);
  }
  const send = (mirrored: Record<string, string>): Promise<Reply> => {
    const headers = Object.keys(mirrored).length > 0 ? { ...mirrored, ...options.headers } : options.headers;
    return connection.request('tools/call', params, { ...options, headers });
  };
  const mirrored = headersFor(tool, params, options);
  const reply = await send(mirrored);
  if (reply.exchange.code !== CODE.headerMismatch) return reply;
  // The server refused before it ran the tool, so this repeats nothing.
  const current = headersFor(await definitionOf(connection, name, true), params, options);
  return JSON.stringify(current) === JSON.stringify(mirrored) ? reply : send(current);
}
