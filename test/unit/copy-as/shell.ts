import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { CLI } from '#test/unit/cli/run.ts';

/** Runs a script in a real shell, in `folder`, with the built `sonde` on the PATH. Gives its stdout. */
export async function runInShell(script: string, folder: string, shell = 'sh') {
  writeFileSync(join(folder, 'sonde'), `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`, { mode: 0o700 });
  writeFileSync(join(folder, 'script'), script);
  const env = {
    ...process.env,
    PATH: `${folder}${delimiter}${process.env.PATH}`,
    no_proxy: '127.0.0.1',
    SONDE_HOME: folder,
  };
  return (await promisify(execFile)(shell, ['script'], { cwd: folder, env, maxBuffer: 2 ** 24 })).stdout;
}

/** The reply in what curl printed: a JSON body, or the last event of a stream. */
export const replyIn = (output: string) => JSON.parse([...output.matchAll(/^data: ?(\{.*)$/gm)].at(-1)?.[1] ?? output);

export const AWKWARD_URI = 'desk://tickets/it\'s "x"\n$(touch pwned) `touch pwned` \\ %s ! \u001b[2J ‘é’ @-';
