import { expect } from 'vitest';
import type { HttpConfig } from '#core/config/server-config.ts';
import type { SignInRequest, Visit } from '#core/transport/auth/visit.ts';
import { type ProtectedSettings, startProtectedNotes } from '#test/servers/protected-notes.ts';
import { connectionTo, started } from '../network/connect.ts';
import { sandbox } from '../servers/sandbox.ts';

/** A browser that stays on this machine. */
export async function browse(url: string) {
  expect(new URL(url).hostname).toBe('127.0.0.1');
  await (await fetch(url)).text();
}

/** A protected server, and a user who signs in whenever asked unless `visit` says otherwise. */
export async function setUp(settings: ProtectedSettings = {}) {
  const files = sandbox();
  const notes = await started(startProtectedNotes(settings));
  const visits: SignInRequest[] = [];
  const env: NodeJS.ProcessEnv = {};
  const connect = (config: Partial<HttpConfig> = {}, visit: Visit = ({ url }) => browse(url)) =>
    connectionTo(notes.url, config, {
      env,
      visit(request, over) {
        visits.push(request);
        return visit(request, over);
      },
    });
  return { notes, authority: notes.authority, visits, connect, files, env };
}

export function expectNoSecrets(text: string, secrets: string[]) {
  // The part that every encoding leaves as it is.
  expect(secrets.filter((secret) => text.includes(secret.replace('/+=', '')))).toEqual([]);
}
