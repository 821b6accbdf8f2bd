import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { HttpConfig } from '#core/config/server-config.ts';

export interface NetworkOptions {
  ca?: string;
  cert?: string;
  key?: string;
  trust?: string;
  grant?: 'authorization_code' | 'client_credentials';
  clientId?: string;
  clientSecret?: string;
  clientKey?: string;
  clientKeyAlgorithm?: string;
  clientMetadataUrl?: string;
  issuer?: string;
  scope?: string;
  callbackPort?: number;
  printSignIn?: boolean;
}

/** A saved server is used from any folder. A reference is expanded later, and may be absolute then. */
const file = (path: string): string => (/^~|\$\{/.test(path) ? path : resolve(path));

function port(text: string): number {
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError('It must be a port from 1 to 65535.');
}

const groups = (): Record<string, Option[]> => ({
  'TLS:': [
    new Option('--ca <file>', 'also trust the authorities in this PEM file').argParser(file),
    new Option('--trust <fingerprint>', 'trust only the certificate with this SHA-256'),
    new Option('--cert <file>', 'a client certificate (PEM)').argParser(file),
    new Option('--key <file>', 'its key, unless that file holds it').argParser(file),
  ],
  'Sign-in (OAuth):': [
    new Option('--client-id <id>', 'a pre-registered client; one is registered by default'),
    new Option('--client-secret <secret>', "its secret; '${env:NAME}' reads a variable"),
    new Option('--client-key <file>', 'its private key (PEM), for private_key_jwt').argParser(file),
    new Option('--client-key-algorithm <name>', 'such as PS256; by default it follows from the key'),
    new Option('--client-metadata-url <url>', 'a client ID metadata document'),
    new Option('--issuer <url>', 'the only authorization server to send credentials to'),
    new Option('--grant <type>', 'client_credentials needs no browser').choices([
      'authorization_code',
      'client_credentials',
    ]),
    new Option('--scope <scopes>', 'ask for these, with spaces between, and not what the server names'),
    new Option('--callback-port <port>', 'for http://127.0.0.1:PORT/callback; any free one by default').argParser(port),
    new Option('--print-sign-in', 'print the address and wait, even without a terminal; open no browser'),
  ],
});

export const NETWORK_OPTIONS = Object.values(groups())
  .flat()
  .map((option) => option.attributeName() as keyof NetworkOptions);

export function withNetworkOptions(command: Command): Command {
  for (const [heading, options] of Object.entries(groups())) {
    for (const option of options) command.addOption(option.helpGroup(heading));
  }
  return command;
}

/** `settings` with what is given laid over them. */
function overlaid<Settings extends object>(settings: Settings | undefined, given: Settings): Settings | undefined {
  const entries = Object.entries(given).filter(([, value]) => value !== undefined);
  return entries.length === 0 ? settings : ({ ...settings, ...Object.fromEntries(entries) } as Settings);
}

export function applyNetworkOptions(config: HttpConfig, options: NetworkOptions): HttpConfig {
  const { ca, cert, key, trust, clientKey, clientKeyAlgorithm } = options;
  const { grant, clientId, clientSecret, clientMetadataUrl, issuer, scope, callbackPort } = options;
  return {
    ...config,
    tls: overlaid(config.tls, { caFile: ca, certFile: cert, keyFile: key, fingerprint: trust }),
    oauth: overlaid(config.oauth, {
      ...{ grant, clientId, clientSecret, clientMetadataUrl, issuer, scope, callbackPort },
      privateKeyFile: clientKey,
      signingAlgorithm: clientKeyAlgorithm,
    }),
  };
}
