/** Oldest first. Revisions are dates, so they compare as strings. */
export const REVISIONS = ['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25', '2026-07-28'] as const;
export type Revision = (typeof REVISIONS)[number];

export const LATEST_MODERN: Revision = '2026-07-28';
export const LATEST_LEGACY: Revision = '2025-11-25';

export const isRevision = (value: unknown): value is Revision => REVISIONS.includes(value as Revision);

/** A modern revision has no `initialize`: each request carries its version and capabilities. */
export const isModern = (revision: Revision | undefined): boolean => revision !== undefined && revision > LATEST_LEGACY;

export const newestOf = (offered: unknown): Revision | undefined =>
  Array.isArray(offered) ? REVISIONS.findLast((revision) => offered.includes(revision)) : undefined;

export const META = {
  protocolVersion: 'io.modelcontextprotocol/protocolVersion',
  clientInfo: 'io.modelcontextprotocol/clientInfo',
  clientCapabilities: 'io.modelcontextprotocol/clientCapabilities',
  logLevel: 'io.modelcontextprotocol/logLevel',
  serverInfo: 'io.modelcontextprotocol/serverInfo',
  subscriptionId: 'io.modelcontextprotocol/subscriptionId',
} as const;

/** Least severe first. */
export const LOG_LEVELS = ['debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];
