import type { Command } from 'commander';
import type { JsonObject } from '#core/base/json/value.ts';
import { examples, type Invocation } from '../command.ts';
import { EXIT } from '../exit.ts';
import { jsonObject } from '../options.ts';
import { tell } from '../output.ts';
import { finishWith, withUserMeta } from '../reply-output.ts';
import { inSession } from '../session.ts';
import { requiredTarget, type SessionOptions, withSession } from '../target.ts';

interface SendOptions extends SessionOptions {
  params?: JsonObject;
}

export function define(command: Command, { serverCommand }: Invocation): void {
  withSession(command)
    .description('send any request after the handshake, or a notification if the method starts with notifications/')
    .summary('send any request or notification')
    .usage('METHOD TARGET [options]')
    .argument('<method>')
    .argument('[url]')
    .option('--params <json>', 'its params', jsonObject)
    .addHelpText(
      'after',
      examples('sonde send ping --demo', `sonde send resources/read --params '{"uri":"desk://tickets"}' --demo`),
    )
    .action(async (method: string, url: string | undefined, options: SendOptions) => {
      const params = withUserMeta(options.params, options);
      process.exitCode = await inSession(await requiredTarget(url, options, serverCommand), options, {
        async run(connection) {
          if (!method.startsWith('notifications/'))
            return finishWith(connection, await connection.request(method, params), options);
          await connection.notify(method, params).delivered;
          tell('Sent. A notification gets no reply.');
          return EXIT.ok;
        },
      });
    });
}
