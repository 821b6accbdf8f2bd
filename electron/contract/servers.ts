import { z } from 'zod';
import { serverConfig } from '#core/config/config-schema.ts';
import type { ConfigFile } from '#core/config/import.ts';
import type { MissingReference, ReferenceValue } from '#core/config/missing-references.ts';
import type { KnownServers } from '#core/config/saved.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import type { Snippet } from '#core/config/snippet.ts';
import { call } from './call.ts';

export interface Review {
  /** The settings with their credentials masked. */
  masked: ServerConfig;
  /** The variables and files whose values the server would be given. */
  reads: string[];
  questions: MissingReference[];
}

const answer = z.object({
  kind: z.enum(['env', 'secret', 'input']),
  name: z.string(),
  value: z.string(),
  secret: z.boolean(),
}) satisfies z.ZodType<ReferenceValue>;
const oneServer = z.object({ config: serverConfig });

export const serverCalls = {
  knownServers: call(z.object({})).returns<KnownServers>(),
  discoverServers: call(z.object({})).returns<ConfigFile[]>(),
  importServers: call(z.union([z.object({ path: z.string() }), z.object({ text: z.string() })])).returns<ConfigFile>(),
  reviewServer: call(oneServer).returns<Review>(),
  answerQuestions: call(oneServer.extend({ answers: z.array(answer) })).returns<ServerConfig>(),
  /** `inMemory` names the secrets that no keychain took. */
  saveServer: call(oneServer.extend({ replaces: z.string().optional() })).returns<{ inMemory: string[] }>(),
  deleteServer: call(z.object({ name: z.string() })).returns(),
  forgetServer: call(oneServer).returns(),
  /** Moves a damaged settings file out of the way, and gives its new path. */
  setSettingsAside: call(z.object({})).returns<string>(),
  exportServer: call(oneServer).returns<Snippet[]>(),
};
