import type { Handlers } from '#core/contract/call.ts';
import type { fileCalls } from '#core/contract/files.ts';
import type { Engine } from './engine.ts';

export const fileHandlers = (_engine: Engine): Handlers<typeof fileCalls> => ({});
