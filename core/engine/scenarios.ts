import type { Handlers } from '#core/contract/call.ts';
import type { scenarioCalls } from '#core/contract/scenarios.ts';
import type { Engine } from './engine.ts';

export const scenarioHandlers = (_engine: Engine): Handlers<typeof scenarioCalls> => ({});
