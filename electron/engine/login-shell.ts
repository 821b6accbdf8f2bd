import { within } from '#core/base/within.ts';

const LOGIN_SHELL_MS = 10_000;

/**
 * The environment that the user's login shell would give. An app started from the desktop lacks the PATH that version
 * managers set; one started from a terminal, or on Windows, has it already.
 */
export async function loginEnvironment(): Promise<NodeJS.ProcessEnv> {
  if (process.platform === 'win32' || process.env.TERM) return process.env;
  const { shellEnv } = await import('shell-env');
  const asked = shellEnv(process.env.SHELL).catch(() => ({}));
  return { ...process.env, ...((await within(LOGIN_SHELL_MS, asked)) ? await asked : {}) };
}
