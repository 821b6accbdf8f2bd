import { oneLine } from '#core/base/display.ts';
import type { Visit } from '#core/transport/auth/visit.ts';
import { isInteractive, tell } from './output.ts';
import type { TargetOptions } from './target.ts';

/** Programs that take the address as one argument, so that no shell reads it. */
const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32.exe', 'url.dll,FileProtocolHandler'],
};

async function openBrowser(url: string): Promise<void> {
  const { spawn } = await import('node:child_process');
  const [program = 'xdg-open', ...args] = OPENERS[process.platform] ?? [];
  spawn(program, [...args, url], { stdio: 'ignore', detached: true })
    .on('error', () => tell(`${program} could not be started. Open the address yourself.`))
    .unref();
}

/** Undefined when no person is there to sign in, so that a script fails at once. */
export function visitFromTerminal({ printSignIn }: TargetOptions): Visit | undefined {
  if (!printSignIn && !isInteractive()) return undefined;
  return async ({ url, issuer, scopes, stepUp }) => {
    tell(`${stepUp ? 'The server wants more scopes. Sign in again' : 'Sign in'} at ${oneLine(issuer)}`);
    for (const { name, origin } of scopes) tell(`  ${oneLine(name)} (${origin})`);
    tell(`${url}\nWaiting for the browser. Ctrl+C cancels.`);
    if (!printSignIn) await openBrowser(url);
  };
}
