import type { Handlers } from '#core/contract/call.ts';
import type { traceCalls } from '#core/contract/trace.ts';
import type { Engine } from './engine.ts';

export const traceHandlers = (_engine: Engine): Handlers<typeof traceCalls> => ({});
