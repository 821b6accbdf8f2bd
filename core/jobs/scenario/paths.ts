import type { JsonPath } from '#core/base/json/value.ts';

/** Stands for every element or member. */
export const EVERY = '*';

const PATH_STEP = /(?:^|\.)([^.[\]]+)|\[(\d+)\]|\[(\*)\]|\[("(?:[^"\\]|\\["\\])*")\]/gy;

/** Reads a path such as `json.items[0]["a.b"]`. */
export function parsePath(text: string): JsonPath {
  const steps = [...text.matchAll(PATH_STEP)];
  if (text === '' || steps.map(([source]) => source).join('') !== text)
    throw new Error('must be a path, such as json.items[0].id');
  return steps.map(([, name, index, every, quoted]) => name ?? every ?? JSON.parse(index ?? (quoted as string)));
}
