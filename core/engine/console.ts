import type { Handlers } from '#core/contract/call.ts';
import type { consoleCalls } from '#core/contract/console.ts';
import type { Engine } from './engine.ts';

export const consoleHandlers = (_engine: Engine): Handlers<typeof consoleCalls> => ({});
