import type { authCalls } from '#core/contract/auth.ts';
import type { Handlers } from '#core/contract/call.ts';
import type { Engine } from './engine.ts';

export const authHandlers = (_engine: Engine): Handlers<typeof authCalls> => ({});
