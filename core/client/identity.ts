import type { ServerConfig } from '#core/contract/server-config.ts';
import type { JsonObject } from '#core/json/value.ts';
import type { Revision } from '#core/protocol/revisions.ts';
import manifest from '../../package.json' with { type: 'json' };

export const SONDE_VERSION: string = manifest.version;

export const clientInfo = ({ client }: ServerConfig): JsonObject => ({
  name: client?.name ?? 'sonde',
  version: client?.version ?? SONDE_VERSION,
});

export const clientCapabilities = ({ client }: ServerConfig, _revision: Revision): JsonObject =>
  client?.capabilities ?? {};
