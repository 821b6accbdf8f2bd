import type { Command } from 'commander';
import { describeNotification } from '#core/analysis/rows/describe-notification.ts';
import { formatClock, oneLine } from '#core/base/display.ts';
import { sourceAt } from '#core/base/json/scan.ts';
import type { Connection } from '#core/client/connection.ts';
import { watchListChanges } from '#core/client/subscriptions.ts';
import type { ParsedFrame } from '#core/protocol/parsed-frame.ts';
import { LIST_CHANGES } from '#core/protocol/watches.ts';
import { Refresher } from '#core/session/refresher.ts';
import { examples, type ServerCommand } from '../command.ts';
import { EXIT, UsageError } from '../exit.ts';
import { complain, print, printJson, styled, tell } from '../output.ts';
import { inSession } from '../session.ts';
import { isLeaving } from '../shutdown.ts';
import { type CommandOptions, isUrl, requiredTarget, withSession } from '../target.ts';

interface WatchOptions extends CommandOptions {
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

export function define(command: Command): void {
  withSession(command)
    .description('subscribe to resources, and print notifications as they come')
    .usage('[URI...] TARGET [options]')
    .argument('[uris...]')
    .option('--count <number>', 'stop after this many notifications')
    .addHelpText(
      'after',
      examples('sonde watch desk://tickets/T-2 http://127.0.0.1:3000/mcp', 'sonde watch --json -- node server.js'),
    );
}

export async function run(operands: string[], options: WatchOptions, serverCommand: ServerCommand): Promise<number> {
  const count = Number(options.count ?? Number.POSITIVE_INFINITY);
  if (!(count >= 1)) throw new UsageError('--count must be 1 or more.');
  const hasUrl = !serverCommand && !options.demo && options.server === undefined && isUrl(operands.at(-1));
  const uris = hasUrl ? operands.slice(0, -1) : operands;
  const config = await requiredTarget(hasUrl ? operands.at(-1) : undefined, options, serverCommand);
  let refresher: Refresher;
  let ended: Promise<number>;
  let followed: number = EXIT.ok;
  const code = await inSession(config, options, {
    reconnect: true,
    prepare(session) {
      refresher = new Refresher(session, { lists: false });
      ended = follow(session.connection, count, options.json);
    },
    async run(session) {
      await watchListChanges(session.connection);
      for (const uri of uris) {
        const result = await refresher.watch(uri);
        if (result.kind === 'ok') continue;
        complain(`${uri} cannot be watched. ${result.problem}`);
        return [result];
      }
      tell(`Watching ${uris.length > 0 ? oneLine(uris.join(', ')) : 'for notifications'}. Stop with Ctrl+C.`);
      followed = await ended;
      return [];
    },
  });
  return followed || code;
}
