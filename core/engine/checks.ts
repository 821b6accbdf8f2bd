import type { Handlers } from '#core/contract/call.ts';
import type { checkCalls } from '#core/contract/checks.ts';
import type { Engine } from './engine.ts';

export const checkHandlers = (_engine: Engine): Handlers<typeof checkCalls> => ({});
