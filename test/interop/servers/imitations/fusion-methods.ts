import { META } from '#core/protocol/revisions.ts';
import { BUMP, bump, commonContents, completeId, RESOURCES, STATUS, TEMPLATES } from './catalogue.ts';
import { type Params, Refusal } from './endpoint.ts';
import type { Channel } from './fusion-channel.ts';

export const HANDSHAKE_REVISIONS = ['2025-11-25', '2025-06-18', '2025-03-26'];
export const STATELESS_REVISION = '2026-07-28';

const SERVER_INFO = { name: 'interop-fusion-imitation', version: '1.0.0' };
const CACHE = { ttlMs: 30_000, cacheScope: 'private' };
/** Fusion really does nest `completions` twice. */
const CAPABILITIES = {
  logging: {},
  completions: { completions: {} },
  resources: { listChanged: true, subscribe: true },
};
const ADD_NOTE = { ...BUMP, name: 'add_note', description: 'Adds a resource and returns a link to it' };

/** Every session and every open subscription. */
export const channels = new Set<Channel>();
const notes: { uri: string; name: string; mimeType: string }[] = [];

type Method = (params: Params, channel: Channel) => object;

const listResources = (): object => ({ resources: [...RESOURCES, ...notes] });
const listTemplates = (): object => ({ resourceTemplates: TEMPLATES });
const listTools = (): object => ({ tools: [ADD_NOTE, BUMP] });
const listPrompts = (): object => ({ prompts: [] });
const complete = ({ argument }: Params): object => completeId(argument?.name, argument?.value ?? '');

function read({ uri = '' }: Params): object {
  const note = notes.find((entry) => entry.uri === uri);
  const contents = note ? [{ uri, mimeType: note.mimeType, text: `This is ${note.name}` }] : commonContents(uri);
  // In both eras, although 2026-07-28 asks for -32602.
  if (!contents) throw new Refusal(-32002, `Unknown resource '${uri}'`, { data: { uri } });
  return { contents };
}

function callTool({ name }: Params): object {
  if (name === BUMP.name) {
    const content = [bump()];
    for (const channel of channels) {
      if (channel.uris.has(STATUS)) channel.notify('notifications/resources/updated', { uri: STATUS });
    }
    return { content, isError: false };
  }
  if (name === ADD_NOTE.name) {
    const number = notes.length + 1;
    const note = { uri: `interop://notes/${number}`, name: `note-${number}`, mimeType: 'text/plain' };
    notes.push(note);
    for (const channel of channels) {
      if (channel.wantsListChanges) channel.notify('notifications/resources/list_changed', {});
    }
    return { content: [{ type: 'resource_link', ...note }], isError: false };
  }
  throw new Refusal(-32602, `Unknown tool '${name}'`, { data: { name } });
}

export const HANDSHAKE_METHODS: Record<string, Method> = {
  initialize: ({ protocolVersion = '' }) => ({
    protocolVersion: HANDSHAKE_REVISIONS.includes(protocolVersion) ? protocolVersion : HANDSHAKE_REVISIONS[0],
    capabilities: { ...CAPABILITIES, tools: { listChanged: false } },
    serverInfo: SERVER_INFO,
  }),
  ping: () => ({}),
  'logging/setLevel': () => ({}),
  'resources/subscribe': ({ uri = '' }, channel) => {
    channel.uris.add(uri);
    return {};
  },
  'resources/unsubscribe': ({ uri = '' }, channel) => {
    channel.uris.delete(uri);
    return {};
  },
  'resources/list': listResources,
  'resources/templates/list': listTemplates,
  'tools/list': listTools,
  'prompts/list': listPrompts,
  'resources/read': read,
  'tools/call': callTool,
  'completion/complete': complete,
};

const stateless =
  (method: (params: Params) => object, extra: object = {}): Method =>
  (params) => ({ ...method(params), resultType: 'complete', ...extra });
const signed = { ...CACHE, _meta: { [META.serverInfo]: SERVER_INFO } };

const discover = (): object => ({
  supportedVersions: [STATELESS_REVISION],
  capabilities: { ...CAPABILITIES, tools: { listChanged: true }, extensions: { 'io.modelcontextprotocol/tasks': {} } },
  serverInfo: SERVER_INFO,
});

export const STATELESS_METHODS: Record<string, Method> = {
  'server/discover': stateless(discover, signed),
  'resources/list': stateless(listResources, CACHE),
  'resources/templates/list': stateless(listTemplates, CACHE),
  'tools/list': stateless(listTools, CACHE),
  'prompts/list': stateless(listPrompts, CACHE),
  'resources/read': stateless(read, signed),
  'tools/call': stateless(callTool),
  'completion/complete': stateless(complete),
};
