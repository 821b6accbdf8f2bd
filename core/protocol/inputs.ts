import { at, type JsonObject, objectAt } from '#core/base/json/value.ts';

export const formDefaults = (requestedSchema: unknown): JsonObject =>
  Object.fromEntries(
    Object.entries(objectAt(requestedSchema, 'properties') ?? {}).flatMap(([name, field]) => {
      const value = at(field, 'default') ?? undefined;
      return value === undefined ? [] : [[name, value]];
    }),
  );

export const SAMPLING_REJECTED = { code: -1, message: 'User rejected sampling request' };

/** A sampling result whose text the user typed. */
export const sampledText = (text: string): JsonObject => ({
  role: 'assistant',
  content: { type: 'text', text },
  model: 'sonde-manual',
  stopReason: 'endTurn',
});

/** The content blocks of a prompt's or sampling request's message, which may hold one or a list. */
export const blocksOf = (message: unknown): unknown[] => [at(message, 'content') ?? []].flat();
