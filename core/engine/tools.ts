import type { Handlers } from '#core/contract/call.ts';
import type { toolCalls } from '#core/contract/tools.ts';
import type { Engine } from './engine.ts';

export const toolHandlers = (_engine: Engine): Handlers<typeof toolCalls> => ({});
