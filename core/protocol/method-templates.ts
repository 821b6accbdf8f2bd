import type { JsonObject } from '#core/base/json/value.ts';
import { sampledText } from './inputs.ts';
import { LATEST_LEGACY, LATEST_MODERN, type Revision } from './revisions.ts';

/** What a template is filled with: names that the server has listed, or else examples. */
export interface ExampleValues {
  revision: Revision;
  clientInfo: JsonObject;
  capabilities: JsonObject;
  uri: string;
  tool: string;
  toolArguments: JsonObject;
  prompt: string;
  promptArguments: JsonObject;
  /** Of the client's last request. */
  requestId: unknown;
}

export interface MethodTemplate {
  method: string;
  since?: Revision;
  until?: Revision;
  params?(values: ExampleValues): JsonObject;
}

const LEGACY = { until: LATEST_LEGACY };
const CORE_TASKS = { since: LATEST_LEGACY, until: LATEST_LEGACY };
const aResource = ({ uri }: ExampleValues): JsonObject => ({ uri });
const aTask = (): JsonObject => ({ taskId: 'TASK_ID' });
const EPOCH = new Date(0).toISOString();

/** Every request and notification that a client may send. */
const TEMPLATES: MethodTemplate[] = [
  {
    method: 'initialize',
    ...LEGACY,
    params: ({ revision, capabilities, clientInfo }) => ({ protocolVersion: revision, capabilities, clientInfo }),
  },
  { method: 'notifications/initialized', ...LEGACY },
  { method: 'server/discover', since: LATEST_MODERN },
  { method: 'ping', ...LEGACY },
  { method: 'resources/list' },
  { method: 'resources/templates/list' },
  { method: 'resources/read', params: aResource },
  { method: 'resources/subscribe', ...LEGACY, params: aResource },
  { method: 'resources/unsubscribe', ...LEGACY, params: aResource },
  {
    method: 'subscriptions/listen',
    since: LATEST_MODERN,
    params: ({ uri }) => ({ notifications: { resourceSubscriptions: [uri], resourcesListChanged: true } }),
  },
  { method: 'tools/list' },
  { method: 'tools/call', params: ({ tool, toolArguments }) => ({ name: tool, arguments: toolArguments }) },
  { method: 'prompts/list' },
  { method: 'prompts/get', params: ({ prompt, promptArguments }) => ({ name: prompt, arguments: promptArguments }) },
  {
    method: 'completion/complete',
    params: ({ prompt, promptArguments }) => ({
      ref: { type: 'ref/prompt', name: prompt },
      argument: { name: Object.keys(promptArguments)[0] ?? 'ARGUMENT', value: '' },
    }),
  },
  { method: 'logging/setLevel', ...LEGACY, params: () => ({ level: 'debug' }) },
  { method: 'tasks/list', ...CORE_TASKS },
  { method: 'tasks/get', ...CORE_TASKS, params: aTask },
  { method: 'tasks/result', ...CORE_TASKS, params: aTask },
  { method: 'tasks/cancel', ...CORE_TASKS, params: aTask },
  { method: 'notifications/cancelled', params: ({ requestId }) => ({ requestId, reason: 'Cancelled by the user' }) },
  { method: 'notifications/progress', ...LEGACY, params: () => ({ progressToken: 'TOKEN', progress: 1, total: 2 }) },
  { method: 'notifications/roots/list_changed', ...LEGACY },
  {
    method: 'notifications/tasks/status',
    ...CORE_TASKS,
    params: () => ({ ...aTask(), status: 'working', createdAt: EPOCH, lastUpdatedAt: EPOCH, ttl: null }),
  },
];

export const templatesFor = (revision: Revision): MethodTemplate[] =>
  TEMPLATES.filter(({ since = revision, until = revision }) => since <= revision && revision <= until);

const RESULTS = new Map<string, JsonObject>([
  ['roots/list', { roots: [{ uri: 'file:///path/to/folder', name: 'folder' }] }],
  ['sampling/createMessage', sampledText('')],
  ['elicitation/create', { action: 'accept', content: {} }],
]);

/** A result for a request of the server's. */
export const resultTemplate = (method: string): JsonObject => RESULTS.get(method) ?? {};
