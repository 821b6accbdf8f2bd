import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { META } from '#core/protocol/revisions.ts';
import { BUMP, bump, commonContents, completeId, IDS, RESOURCES, TEMPLATES, variableOf } from './catalogue.ts';
import { type Params, Refusal } from './endpoint.ts';

export const REVISION = '2026-07-28';
/** As with `mocapi.pagination.page-size=2`. The default is 50. */
const PAGE_SIZE = 2;
const UNCACHED = { ttlMs: 0, cacheScope: 'private' };
const QUESTION = 'elicit-1';

const REPORT = { uri: 'interop://report', name: 'report', mimeType: 'application/pdf' };
const CARD = { uri: 'ui://interop/card', name: 'card', mimeType: 'text/html;profile=mcp-app' };

const described = <Entry extends { name: string }>(entry: Entry): Entry => ({ ...entry, description: entry.name });
const resources = [...RESOURCES, REPORT, CARD].map(described).sort((a, b) => a.uri.localeCompare(b.uri));
const templates = [
  ...TEMPLATES,
  { uriTemplate: 'interop://files/{+path}', name: 'file', mimeType: 'text/plain' },
  { uriTemplate: 'interop://greetings/{word}', name: 'greeting', mimeType: 'text/plain' },
]
  .map(described)
  .sort((a, b) => a.uriTemplate.localeCompare(b.uriTemplate));

/** The URI that each `requestState` was issued for. Mocapi seals it into the token; a restart voids both kinds. */
const issued = new Map<string, string>();

type Progress = (progress: number, total: number, message: string) => void;

export const METHODS: Record<string, (params: Params, progress: Progress) => object> = {
  'server/discover': () => ({
    supportedVersions: [REVISION],
    capabilities: {
      tools: { listChanged: false },
      completions: {},
      resources: { subscribe: false, listChanged: false },
      prompts: { listChanged: false },
      extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: [CARD.mimeType] } },
    },
    ...UNCACHED,
  }),
  'resources/list': ({ cursor }) => page('resources', resources, cursor),
  'resources/templates/list': ({ cursor }) => page('resourceTemplates', templates, cursor),
  'tools/list': ({ cursor }) => page('tools', [BUMP], cursor),
  'prompts/list': ({ cursor }) => page('prompts', [], cursor),
  'resources/read': read,
  'completion/complete': ({ argument }) => completeId(argument?.name, argument?.value.toLowerCase() ?? ''),
  'tools/call': ({ name }) => {
    if (name !== BUMP.name) throw new Refusal(-32602, `Tool ${name} not found.`);
    return { content: [bump()] };
  },
};

/** A cursor is the offset of its page: four bytes in Base64. */
function page(key: string, entries: object[], cursor = 'AAAAAA=='): object {
  const offset = Buffer.from(cursor, 'base64');
  if (offset.length !== 4) throw new Refusal(-32602, 'Invalid cursor');
  const start = offset.readUInt32BE();
  const end = Math.min(start + PAGE_SIZE, entries.length);
  offset.writeUInt32BE(end);
  const nextCursor = end < entries.length ? offset.toString('base64') : undefined;
  return { [key]: entries.slice(start, end), nextCursor, ...UNCACHED };
}

function read(params: Params, progress: Progress): object {
  const { uri = '' } = params;
  const one = (mimeType: string, body: object): object => ({ contents: [{ uri, mimeType, ...body }], ...UNCACHED });

  if (uri === CARD.uri) return one(CARD.mimeType, { text: '<!doctype html><h1>Card</h1>' });
  if (uri === REPORT.uri) {
    for (const [index, step] of ['querying', 'rendering', 'encoding'].entries()) progress(index + 1, 3, step);
    return one(REPORT.mimeType, { blob: readFileSync(new URL('report.pdf', import.meta.url), 'base64') });
  }

  // Mocapi takes `{+path}` for a plain variable named "+path": it stops at a slash and is not decoded.
  const path = variableOf(uri, 'files');
  if (path !== undefined) return one('text/plain', { text: `{+path=${path}}` });

  const word = variableOf(uri, 'greetings');
  if (word !== undefined) {
    const answer = answerIn(params);
    if (!answer) return askForName(uri, params);
    return one('text/plain', { text: `${word}, ${answer.action === 'accept' ? answer.content?.name : 'stranger'}` });
  }

  const id = variableOf(uri, 'items');
  if (id !== undefined && !IDS.includes(id)) throw new Refusal(-32602, `Unable to convert argument "id": ${id}`);
  const contents = commonContents(uri);
  if (!contents) throw new Refusal(-32602, `Resource not found: ${uri}`);
  return { contents, ...(uri === 'interop://bundle' ? { ttlMs: 60_000, cacheScope: 'public' } : UNCACHED) };
}

function answerIn({
  uri,
  requestState,
  inputResponses,
}: Params): NonNullable<Params['inputResponses']>[string] | undefined {
  if (requestState === undefined) {
    if (inputResponses) throw new Refusal(-32602, 'inputResponses present without requestState');
    return undefined;
  }
  if (!issued.has(requestState)) throw new Refusal(-32602, 'Invalid requestState');
  if (issued.get(requestState) !== uri) throw new Refusal(-32602, 'requestState was issued for a different target');
  return inputResponses?.[QUESTION];
}

function askForName(uri: string, { _meta }: Params): object {
  if (!Object(_meta?.[META.clientCapabilities]).elicitation) {
    throw new Refusal(-32021, 'Client did not declare the elicitation capability', {
      data: { requiredCapabilities: { elicitation: { form: {} } } },
    });
  }
  const requestState = randomBytes(256).toString('base64url');
  issued.set(requestState, uri);
  const requestedSchema = {
    properties: { name: { description: 'Name', type: 'string' } },
    required: ['name'],
    type: 'object',
  };
  const params = { mode: 'form', message: 'Who is this for?', requestedSchema };
  return {
    inputRequests: { [QUESTION]: { method: 'elicitation/create', params } },
    requestState,
    resultType: 'input_required',
  };
}
