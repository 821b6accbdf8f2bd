import { z } from 'zod';
import { call } from './call.ts';
import { contentSource } from './source.ts';

const position = z.number().int().nonnegative();

export const contentCalls = {
  contentBytes: call(z.object({ source: contentSource, start: position, count: position })).returns<Uint8Array>(),
};
