import type { Command } from 'commander';
import { describeNotification } from '#core/analysis/rows/describe-notification.ts';
import { formatClock, oneLine } from '#core/base/display.ts';
import { sourceAt } from '#core/base/json/scan.ts';
import type { Connection } from '#core/client/connection.ts';
import { Refresher } from '#core/client/refresher.ts';
import { watchListChanges } from '#core/client/subscriptions.ts';
import type { ParsedFrame } from '#core/protocol/parsed-frame.ts';
import { LIST_CHANGES } from '#core/protocol/watches.ts';
import { examples, type Invocation } from '../command.ts';
import { EXIT, UsageError } from '../exit.ts';
import { complain, print, printJson, styled, tell } from '../output.ts';
import { inSession } from '../session.ts';
import { isLeaving } from '../shutdown.ts';
import { isUrl, requiredTarget, type SessionOptions, withSession } from '../target.ts';

interface WatchOptions extends SessionOptions {
  count?: string;
}

function printNotification({ recording }: Connection, parsed: ParsedFrame, json: boolean | undefined): void {
  if (json) printJson(sourceAt(parsed.payload, parsed.path) as Uint8Array, 0);
  else {
    const { label, text } = describeNotification(recording, parsed.index);
    print(
      `${styled('dim', formatClock(recording.startedAt + parsed.frame.time))}  ${styled('cyan', label)}  ${text}\n`,
    );
  }
}

/** Prints notifications until there have been `count`, or nothing more can come. Gives the exit code. */
function follow(connection: Connection, count: number, json: boolean | undefined): Promise<number> {
  const { model, redactor } = connection.recording;
  let printed = 0;
  return new Promise((resolve) => {
    const stop = model.observe((parsed) => {
      const { kind, method, frame, run, event } = parsed;
      const finish = (code: number, cause?: string): void => {
        stop();
        if (cause && !isLeaving()) complain(redactor.redactText(cause));
        resolve(code);
      };
      if (
        kind === 'notification' &&
        frame.direction === 'in' &&
        method !== 'notifications/subscriptions/acknowledged'
      ) {
        printNotification(connection, parsed, json);
        if (++printed >= count) finish(EXIT.ok);
      } else if (run.state === 'failed')
        finish(
          EXIT.noConnection,
          model.runs.some(({ greetingFrame }) => greetingFrame) ? run.failure?.cause : undefined,
        );
      else if (event?.type === 'failure')
        tell(`${oneLine(redactor.redactText(event.cause))} Waiting for the server to come back.`);
      else if (event?.type === 'connect' && (event.reason === 'reconnect' || event.reason === 'expired'))
        tell('Connecting again.');
      else if (run.state === 'ready' && parsed.settled.length > 0) {
        const dropped = [...model.watches.byUri].find(
          ([, watch]) => watch.state === 'dropped' && watch.frame === parsed.index,
        );
        if (dropped)
          finish(
            EXIT.failed,
            `The subscription to ${dropped[0] === LIST_CHANGES ? 'list changes' : dropped[0]} dropped. ${dropped[1].cause}`,
          );
      }
    });
  });
}

export function define(command: Command, { serverCommand }: Invocation): void {
  withSession(command)
    .description('subscribe to resources, and print notifications as they come')
    .usage('[URI...] TARGET [options]')
    .argument('[uris...]')
    .option('--count <number>', 'stop after this many notifications')
    .addHelpText(
      'after',
      examples('sonde watch desk://tickets/T-2 http://127.0.0.1:3000/mcp', 'sonde watch --json -- node server.js'),
    )
    .action(async (operands: string[], options: WatchOptions) => {
      const count = Number(options.count ?? Number.POSITIVE_INFINITY);
      if (!(count >= 1)) throw new UsageError('--count must be 1 or more.');
      const hasUrl = !serverCommand && !options.demo && options.server === undefined && isUrl(operands.at(-1));
      const uris = hasUrl ? operands.slice(0, -1) : operands;
      const config = await requiredTarget(hasUrl ? operands.at(-1) : undefined, options, serverCommand);
      let live: Refresher;
      let ended: Promise<number>;
      process.exitCode = await inSession(config, options, {
        reconnect: true,
        prepare(connection) {
          live = new Refresher(connection, { lists: false });
          ended = follow(connection, count, options.json);
        },
        async run(connection) {
          await watchListChanges(connection);
          for (const uri of uris) {
            const { state, cause } = await live.watch(uri);
            if (state !== 'refused' && state !== 'dropped') continue;
            complain(connection.recording.redact(`${uri} cannot be watched. ${cause}`));
            return EXIT.failed;
          }
          tell(`Watching ${uris.length > 0 ? oneLine(uris.join(', ')) : 'for notifications'}. Stop with Ctrl+C.`);
          return ended;
        },
      });
    });
}
