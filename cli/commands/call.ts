import type { Command } from 'commander';
import { perform } from '#core/client/perform.ts';
import { replySource } from '#core/client/reply.ts';
import { arrayAt, type JsonObject } from '#core/json/value.ts';
import { examples, type Invocation } from '../command.ts';
import { jsonObject } from '../options.ts';
import { printJson } from '../output.ts';
import { finishWith, printItem, withUserMeta } from '../reply-output.ts';
import { inSession } from '../session.ts';
import { requiredTarget, type SessionOptions, withSession } from '../target.ts';

interface CallOptions extends SessionOptions {
  args?: JsonObject;
}

export function define(command: Command, { serverCommand }: Invocation): void {
  withSession(command)
    .description('call a tool')
    .usage('TOOL TARGET [options]')
    .argument('<tool>')
    .argument('[url]')
    .option('--args <json>', 'its arguments', jsonObject)
    .addHelpText('after', examples(`sonde call add_comment --args '{"ticket":"T-2","text":"On it"}' --demo`))
    .action(async (name: string, url: string | undefined, options: CallOptions) => {
      process.exitCode = await inSession(await requiredTarget(url, options, serverCommand), options, {
        async run(connection) {
          const reply = await perform(
            connection,
            'tools/call',
            withUserMeta({ name, arguments: options.args ?? {} }, options),
          );
          return finishWith(connection, reply, options, (result) => {
            const blocks = arrayAt(result, 'content') ?? [];
            for (const block of blocks) printItem(block);
            const structured =
              blocks.length === 0 && replySource(connection.recording, reply.exchange, 'result', 'structuredContent');
            if (structured) printJson(structured);
          });
        },
      });
    });
}
