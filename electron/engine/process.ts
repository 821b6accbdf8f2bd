import type { WindowTarget } from '#cli/window-target.ts';
import { messageOf } from '#core/base/display.ts';
import type { ToEngine } from '#electron/contract/engine-messages.ts';
import { Engine } from './engine.ts';
import { openTrace } from './open-trace.ts';
import { serve } from './serve.ts';
import { rememberSoon } from './tabs.ts';

// The entry of the utility process.

const engine = new Engine((message) => process.parentPort.postMessage(message));
const attachWindow = serve(engine);

async function open({ config, file }: WindowTarget): Promise<void> {
  if (file) openTrace(engine, file);
  if (!config) return;
  engine.openServer(config);
  rememberSoon(config);
}

async function start({ argv, opening, recover }: Extract<ToEngine, { type: 'start' }>): Promise<void> {
  if (!recover)
    return open(opening ? JSON.parse(opening) : await (await import('#cli/window-target.ts')).parseWindowTarget(argv));
  engine.startError = recover.notice;
  for (const path of recover.traces) openTrace(engine, path);
}

function reportFailure(error: unknown): void {
  engine.startError = messageOf(error);
  engine.changes.touch('tabs');
}

process.parentPort.on('message', ({ data, ports: [port] }) => {
  const message = data as ToEngine;
  if (message.type === 'start') engine.started = start(message).catch(reportFailure);
  else if (message.type === 'open') open({ file: message.file }).catch(reportFailure);
  else if (message.type === 'quit') void engine.close().finally(() => process.exit(0));
  else if (port) {
    attachWindow({
      post: (value) => port.postMessage(value),
      on: (listener) => port.on('message', (event) => listener(event.data)),
    });
    port.start();
  }
});

// One failed piece of background work should not take every connection with it.
process.on('unhandledRejection', (error) => {
  console.error(error);
  reportFailure(`Sonde hit a fault of its own: ${messageOf(error)}`);
});
