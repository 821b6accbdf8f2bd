import type { Command } from 'commander';
import { visible } from '#core/base/display.ts';
import { examples, type Invocation } from '../command.ts';
import { tell } from '../output.ts';
import { startRecording } from '../session.ts';
import { requiredTarget, type SessionOptions, withTarget } from '../target.ts';

/** Of no use to a command that makes no handshake and starts no server. */
const UNUSED = /^--(?:demo|faulty|revision|env.*|minimal-env|cwd|answers|root|capabilities|client-(?:name|version))$/;

export function define(command: Command, { serverCommand }: Invocation): void {
  withTarget(command)
    .description("revoke and forget a server's OAuth tokens")
    .usage('TARGET [options]')
    .argument('[url]')
    .addHelpText('after', examples('sonde logout http://127.0.0.1:3000/mcp'))
    .action(async (url: string | undefined, options: SessionOptions) => {
      const config = await requiredTarget(url, options, serverCommand);
      const { signOut } = await import('#core/transport/auth/sign-out.ts');
      const recording = startRecording(undefined);
      const { text } = await signOut(config, recording, process.env).finally(() => recording.close());
      tell(visible(text));
    });
  for (const option of command.options) option.hideHelp(UNUSED.test(option.long ?? ''));
}
