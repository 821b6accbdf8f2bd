import { z } from 'zod';
import { call } from './call.ts';
import { type ServerConfig, serverConfig } from './server-config.ts';

export interface KnownServer {
  config: ServerConfig;
  /** The command line or address, without credentials. */
  summary: string;
}

export interface RecentServer extends KnownServer {
  /** Milliseconds since 1970. */
  usedAt: number;
}

export interface SettingsTrouble {
  kind: 'damaged' | 'newer';
  message: string;
}

export interface KnownServers {
  saved: KnownServer[];
  recent: RecentServer[];
  /** While set, the settings file is left as it is and nothing is saved. */
  trouble?: SettingsTrouble;
}

/** How a host's file describes one `${input:ID}`. */
export interface InputPrompt {
  id: string;
  description?: string;
  password?: boolean;
  default?: string;
  options?: string[];
}

/** An entry of a host's file. It has either a `config` or an `error`. */
export interface ImportedServer extends Partial<KnownServer> {
  name: string;
  error?: string;
  warnings: string[];
  disabled?: boolean;
  /** The folder that the host limits this entry to. */
  project?: string;
}

export interface ConfigFile {
  /** Absent for pasted text. */
  path?: string;
  /** The host's name, when the place or the contents tell. */
  host?: string;
  error?: string;
  warnings: string[];
  inputs: InputPrompt[];
  servers: ImportedServer[];
}

/** A reference with no value yet. */
export interface Question {
  kind: 'env' | 'secret' | 'input';
  name: string;
  /** The settings that need it, as in `env.API_KEY`. */
  places: string[];
  /** Whether to treat the value as a secret, unless the host's file says. */
  secret: boolean;
}

export interface Review {
  /** The settings with their credentials masked. */
  masked: ServerConfig;
  /** The variables and files whose values the server would be given. */
  reads: string[];
  questions: Question[];
}

export interface Answer {
  kind: Question['kind'];
  name: string;
  value: string;
  /** Keep the value out of traces and settings, whatever its name. */
  secret: boolean;
}

export interface Snippet {
  host: string;
  /** Where the host expects it. */
  file: string;
  text: string;
  /** What the user must fill in, and what this host has no setting for. */
  notes: string[];
}

const answer = z.object({
  kind: z.enum(['env', 'secret', 'input']),
  name: z.string(),
  value: z.string(),
  secret: z.boolean(),
}) satisfies z.ZodType<Answer>;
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
