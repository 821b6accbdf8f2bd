import { z } from 'zod';
import { REVISIONS } from '#core/protocol/revisions.ts';

const strings = z.record(z.string(), z.string());

/** What Sonde says of itself. Anything left out takes the default. */
const clientProfile = z.object({
  name: z.string().optional(),
  version: z.string().optional(),
  capabilities: z.record(z.string(), z.unknown()).optional(),
  roots: z.array(z.object({ uri: z.string(), name: z.string().optional() })).optional(),
});

const tlsSettings = z.object({
  caFile: z.string().optional(),
  certFile: z.string().optional(),
  keyFile: z.string().optional(),
  /** SHA-256 of the one certificate to trust, whoever signed it. */
  fingerprint: z.string().optional(),
});

const oauthSettings = z.object({
  grant: z.enum(['authorization_code', 'client_credentials']).optional(),
  clientId: z.string().optional(),
  clientSecret: z.string().optional(),
  clientMetadataUrl: z.string().optional(),
  /** PEM file for `private_key_jwt`. */
  privateKeyFile: z.string().optional(),
  signingAlgorithm: z.string().optional(),
  /** The only authorization server that may be sent this client's credentials. */
  issuer: z.string().optional(),
  scope: z.string().optional(),
  callbackPort: z.number().int().min(1).max(65535).optional(),
});

const common = {
  name: z.string().optional(),
  /** Detected when left out. */
  revision: z.enum(REVISIONS).optional(),
  /** The longest silence on a request; progress restarts it. 0 for none. */
  timeoutMs: z.number().nonnegative().optional(),
  /** The longest a request may take, progress or not. None when left out or 0. */
  totalTimeoutMs: z.number().nonnegative().optional(),
  /** Connect without a handshake, so that the user sends each step. */
  manual: z.boolean().optional(),
  client: clientProfile.optional(),
};

const stdioConfig = z.object({
  ...common,
  transport: z.literal('stdio'),
  command: z.string(),
  args: z.array(z.string()),
  env: strings.optional(),
  envFile: z.string().optional(),
  cwd: z.string().optional(),
  /** Pass only the few variables that hosts pass, in place of Sonde's whole environment. */
  minimalEnv: z.boolean().optional(),
  /** Restart the server when one of these files or folders changes. */
  watchFiles: z.array(z.string()).optional(),
});

const httpConfig = z.object({
  ...common,
  /** `auto` tries Streamable HTTP, then HTTP+SSE. */
  transport: z.enum(['auto', 'http', 'sse']),
  url: z.string(),
  headers: strings.optional(),
  tls: tlsSettings.optional(),
  oauth: oauthSettings.optional(),
});

const demoConfig = z.object({ ...common, transport: z.literal('demo'), faulty: z.boolean().optional() });

export const serverConfig = z.discriminatedUnion('transport', [stdioConfig, httpConfig, demoConfig]);

export type ServerConfig = z.infer<typeof serverConfig>;
export type StdioConfig = z.infer<typeof stdioConfig>;
export type HttpConfig = z.infer<typeof httpConfig>;
export type DemoConfig = z.infer<typeof demoConfig>;
export type ClientProfile = z.infer<typeof clientProfile>;
