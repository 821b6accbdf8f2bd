import type { Command } from 'commander';
import { oneLine } from '#core/base/display.ts';
import { arrayAt, type JsonObject, stringAt } from '#core/base/json/value.ts';
import { blocksOf } from '#core/protocol/inputs.ts';
import { jsonObject } from '../options.ts';
import { print, styled, tell } from '../output.ts';
import { printItem } from '../reply-output.ts';
import { performOnce } from '../session.ts';
import { type CommandOptions, withSession } from '../target.ts';

interface PromptOptions extends CommandOptions {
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

export const examples = [`sonde prompt draft_reply --args '{"ticket":"T-1"}' --demo`];

export function define(command: Command): void {
  withSession(command)
    .description('get a prompt, and print its messages')
    .usage('NAME TARGET [options]')
    .argument('<name>')
    .argument('[url]')
    .option('--args <json>', 'its arguments, each a string', jsonObject);
}

export function run([name, url]: [string, string?], options: PromptOptions): Promise<number> {
  return performOnce(url, options, { prompt: name, args: options.args }, printConversation);
}
