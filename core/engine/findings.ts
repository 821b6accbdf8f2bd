import type { Handlers } from '#core/contract/call.ts';
import type { findingCalls } from '#core/contract/findings.ts';
import type { Engine } from './engine.ts';

export const findingHandlers = (_engine: Engine): Handlers<typeof findingCalls> => ({});
