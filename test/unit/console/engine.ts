import { expect, onTestFinished, vi } from 'vitest';
import type { Draft } from '#core/contract/compose.ts';
import type { ServerConfig } from '#core/contract/server-config.ts';
import { consoleHandlers } from '#core/engine/console.ts';
import { Engine } from '#core/engine/engine.ts';
import { requestHandlers } from '#core/engine/requests.ts';
import { scratch } from '../scratch.ts';

/** A tab of the real engine, with the calls that the window would make. */
export async function openTab(config: ServerConfig) {
  vi.stubEnv('SONDE_HOME', scratch());
  vi.stubEnv('SONDE_KEYCHAIN', 'off');
  const engine = new Engine({ onProcess() {}, onTraces() {}, openLink() {} });
  engine.environment = async () => process.env;
  const calls = { ...requestHandlers(engine), ...consoleHandlers(engine) };
  const opened = engine.openServer(config);
  onTestFinished(() => engine.close());
  const tab = opened.id;
  const connection = engine.connection(tab);
  await connection.settled;
  const draftOf = (given: Partial<Draft>): Draft => ({
    ...{ form: 'message', text: '', headers: '', freshId: true, terminated: true },
    ...given,
  });
  const send = async (given: Partial<Draft>) => (await calls.sendDraft({ tab, draft: draftOf(given) })).frame;
  const outcome = async (frame: number) => calls.outcomeOf({ tab, frame });
  return {
    ...{ engine, calls, tab, connection, send, outcome },
    trace: connection.recording,
    findings: opened.findings,
    preview: async (given: Partial<Draft>) => calls.previewDraft({ tab, draft: draftOf(given) }),
    /** Waits for the end of the request in that frame. */
    async settled(frame: number) {
      await expect.poll(async () => (await outcome(frame)).exchange?.state).not.toBe('pending');
      return outcome(frame);
    },
  };
}
