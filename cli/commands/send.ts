import type { Command } from 'commander';
import type { JsonObject } from '#core/base/json/value.ts';
import { isNotification } from '#core/protocol/methods.ts';
import { EXIT } from '../exit.ts';
import { jsonObject } from '../options.ts';
import { tell } from '../output.ts';
import { performOnce } from '../session.ts';
import { type CommandOptions, withSession } from '../target.ts';

interface SendOptions extends CommandOptions {
  params?: JsonObject;
}

export const examples = [
  'sonde send ping --demo',
  `sonde send resources/read --params '{"uri":"desk://tickets"}' --demo`,
];

export function define(command: Command): void {
  withSession(command)
    .description('send any request after the handshake, or a notification if the method starts with notifications/')
    .summary('send any request or notification')
    .usage('METHOD TARGET [options]')
    .argument('<method>')
    .argument('[url]')
    .option('--params <json>', 'its params', jsonObject);
}

export async function run([method, url]: [string, string?], options: SendOptions): Promise<number> {
  const code = await performOnce(url, options, { send: method, params: options.params });
  if (code === EXIT.ok && isNotification(method)) tell('Sent. A notification gets no reply.');
  return code;
}
