import type { Command } from 'commander';
import { oneLine } from '#core/base/display.ts';
import { arrayAt, type JsonObject, stringAt } from '#core/base/json/value.ts';
import { perform } from '#core/client/perform.ts';
import { blocksOf } from '#core/protocol/inputs.ts';
import { examples, type Invocation } from '../command.ts';
import { jsonObject } from '../options.ts';
import { print, styled, tell } from '../output.ts';
import { finishWith, printItem, withUserMeta } from '../reply-output.ts';
import { inSession } from '../session.ts';
import { requiredTarget, type SessionOptions, withSession } from '../target.ts';

interface PromptOptions extends SessionOptions {
  args?: JsonObject;
}

function printConversation(result: unknown): void {
  const messages = arrayAt(result, 'messages');
  if (!messages?.length) tell('The result holds no messages. See it with --json.');
  for (const message of messages ?? []) {
    print(`${styled('dim', oneLine(`--- ${stringAt(message, 'role') ?? 'no role'}`))}\n`);
    for (const block of blocksOf(message)) printItem(block);
  }
}

export function define(command: Command, { serverCommand }: Invocation): void {
  withSession(command)
    .description('get a prompt, and print its messages')
    .usage('NAME TARGET [options]')
    .argument('<name>')
    .argument('[url]')
    .option('--args <json>', 'its arguments, each a string', jsonObject)
    .addHelpText('after', examples(`sonde prompt draft_reply --args '{"ticket":"T-1"}' --demo`))
    .action(async (name: string, url: string | undefined, options: PromptOptions) => {
      process.exitCode = await inSession(await requiredTarget(url, options, serverCommand), options, {
        async run(connection) {
          const params = withUserMeta({ name, arguments: options.args ?? {} }, options);
          return finishWith(connection, await perform(connection, 'prompts/get', params), options, printConversation);
        },
      });
    });
}
