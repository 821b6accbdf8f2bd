// The build ships these types spelled out: see scripts/api-types.ts.
export type { CommonSettings, HttpSettings, StdioSettings } from '#core/config/settings.ts';
export type { ListName } from '#core/protocol/lists.ts';
export type { Revision } from '#core/protocol/revisions.ts';
