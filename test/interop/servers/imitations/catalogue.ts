import { readFileSync } from 'node:fs';

export const STATUS = 'interop://status';
export const IDS = ['apple', 'apricot', 'banana'];

export const RESOURCES = [
  { uri: STATUS, name: 'status', mimeType: 'application/json' },
  { uri: 'interop://logo', name: 'logo', mimeType: 'image/png' },
  { uri: 'interop://bundle', name: 'bundle' },
];
export const TEMPLATES = [
  { uriTemplate: 'interop://items/{id}', name: 'item', mimeType: 'application/json' },
  { uriTemplate: 'interop://broken/{reason}', name: 'broken' },
];
export const BUMP = {
  name: 'bump',
  description: 'Adds one to the count in the status',
  inputSchema: { type: 'object', properties: {} },
};

const logo = { mimeType: 'image/png', blob: readFileSync(new URL('../logo.png', import.meta.url), 'base64') };
const json = (value: object): object => ({ mimeType: 'application/json', text: JSON.stringify(value) });
let count = 0;

export const bump = (): object => ({ type: 'text', text: `count is ${++count}` });

/** The value of the one variable of `interop://FOLDER/{...}`, which ends at a slash. */
export const variableOf = (uri: string, folder: string): string | undefined =>
  new RegExp(`^interop://${folder}/([^/]*)$`).exec(uri)?.[1];

/** The contents that every interop server has at this URI. */
export function commonContents(uri: string): object[] | undefined {
  return partsOf(uri)?.map((part) => ({ uri, ...part }));
}

function partsOf(uri: string): object[] | undefined {
  if (uri === STATUS) return [json({ status: 'ok', count })];
  if (uri === 'interop://logo') return [logo];
  if (uri === 'interop://bundle') return [{ mimeType: 'text/markdown', text: '# Bundle' }, logo];
  if (variableOf(uri, 'broken') !== undefined) throw new Error('broken on purpose');
  const id = variableOf(uri, 'items');
  return id === undefined ? undefined : [json({ id })];
}

export function completeId(argument: string | undefined, prefix: string): object {
  const values = argument === 'id' ? IDS.filter((id) => id.startsWith(prefix)) : [];
  return { completion: { values, total: values.length, hasMore: false } };
}
