import type { Command } from 'commander';
import { arrayAt, type JsonObject } from '#core/base/json/value.ts';
import type { Connection } from '#core/client/connection.ts';
import { perform } from '#core/client/perform.ts';
import { replySource } from '#core/client/reply.ts';
import { InvalidToolError, takesTaskRequests } from '#core/client/tool-call.ts';
import { examples, type Invocation } from '../command.ts';
import { EXIT } from '../exit.ts';
import { jsonObject } from '../options.ts';
import { complain, printJson, tell } from '../output.ts';
import { finishWith, printItem, withUserMeta } from '../reply-output.ts';
import { inSession } from '../session.ts';
import { requiredTarget, type SessionOptions, withSession } from '../target.ts';

interface CallOptions extends SessionOptions {
  args?: JsonObject;
  task?: boolean;
  force?: boolean;
}

async function callTool(connection: Connection, name: string, options: CallOptions): Promise<number> {
  const task = options.task && takesTaskRequests(connection.run) ? {} : undefined;
  if (options.task && !task)
    tell('--task has no effect: it needs 2025-11-25 and the tasks.requests.tools.call capability.');
  const params = withUserMeta({ name, arguments: options.args ?? {}, task }, options);
  const reply = await perform(connection, 'tools/call', params, { insist: options.force });
  const { exchange } = reply;
  return finishWith(connection, reply, options, (result) => {
    const blocks = arrayAt(result, 'content') ?? [];
    for (const block of blocks) printItem(block);
    const structured =
      blocks.length === 0 && replySource(connection.recording, exchange, 'result', 'structuredContent');
    if (structured) printJson(structured);
  });
}

function refused(error: unknown): number {
  if (!(error instanceof InvalidToolError)) throw error;
  complain(`${error.message} To call it anyway, add --force.`);
  return EXIT.failed;
}

export function define(command: Command, { serverCommand }: Invocation): void {
  withSession(command)
    .description('call a tool')
    .usage('TOOL TARGET [options]')
    .argument('<tool>')
    .argument('[url]')
    .option('--args <json>', 'its arguments', jsonObject)
    .option('--task', 'ask for the call to run as a task (2025-11-25)')
    .option('--force', 'call it although its x-mcp-header is invalid')
    .addHelpText('after', examples(`sonde call add_comment --args '{"ticket":"T-2","text":"On it"}' --demo`))
    .action(async (name: string, url: string | undefined, options: CallOptions) => {
      process.exitCode = await inSession(await requiredTarget(url, options, serverCommand), options, {
        run: (connection) => callTool(connection, name, options).catch(refused),
      });
    });
}
