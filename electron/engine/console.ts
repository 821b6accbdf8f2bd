import type { Handlers } from '#electron/contract/call.ts';
import type { consoleCalls } from '#electron/contract/console.ts';
import { compareHandlers } from './compare.ts';
import { composeHandlers } from './console/handlers.ts';
import type { Engine } from './engine.ts';
import { reloadHandlers } from './reload.ts';

export const consoleHandlers = (engine: Engine): Handlers<typeof consoleCalls> => ({
  ...composeHandlers(engine),
  ...compareHandlers(engine),
  ...reloadHandlers(engine),
  async copyFrame({ tab: id, frame, format }) {
    const { copyFrame } = await import('#core/jobs/copy-as/formats.ts');
    const { trace, connection } = engine.tab(id);
    return copyFrame({ trace, frame, config: connection?.config }, format);
  },
});
