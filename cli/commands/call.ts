import type { Command } from 'commander';
import { arrayAt, type JsonObject } from '#core/base/json/value.ts';
import { takesTaskRequests } from '#core/session/operations/call.ts';
import { InvalidRequest } from '#core/session/operations/operation.ts';
import type { Result } from '#core/session/result.ts';
import { EXIT } from '../exit.ts';
import { jsonObject } from '../options.ts';
import { complain, printJson, tell } from '../output.ts';
import { printItem, printOutcome } from '../reply-output.ts';
import { inSession } from '../session.ts';
import { type CommandOptions, withSession } from '../target.ts';

interface CallOptions extends CommandOptions {
  args?: JsonObject;
  task?: boolean;
  force?: boolean;
}

function printToolResult(value: unknown, result: Result): void {
  const blocks = arrayAt(value, 'content') ?? [];
  for (const block of blocks) printItem(block);
  const structured = blocks.length === 0 && result.source('structuredContent');
  if (structured) printJson(structured);
}

export const examples = [`sonde call add_comment --args '{"ticket":"T-2","text":"On it"}' --demo`];

export function define(command: Command): void {
  withSession(command)
    .description('call a tool')
    .usage('TOOL TARGET [options]')
    .argument('<tool>')
    .argument('[url]')
    .option('--args <json>', 'its arguments', jsonObject)
    .option('--task', 'ask for the call to run as a task (2025-11-25)')
    .option('--force', 'call it although its x-mcp-header is invalid');
}

export function run([name, url]: [string, string?], options: CallOptions): Promise<number> {
  const { args, task, force } = options;
  return inSession(url, options, async (session) => {
    await session.open();
    if (task && !takesTaskRequests(session.connection.run))
      tell('--task has no effect: it needs 2025-11-25 and the tasks.requests.tools.call capability.');
    return [printOutcome(await session.perform({ call: name, args, task, force }), options.json, printToolResult)];
  }).catch((error: unknown) => {
    if (!(error instanceof InvalidRequest)) throw error;
    complain(`${error.message} To call it anyway, add --force.`);
    return EXIT.failed;
  });
}
