import { nested, SETTINGS } from '#core/config/server-config.ts';
import type { SettingGroup, SettingType } from '#core/config/setting.ts';
import { LIST_NAMES } from '#core/protocol/lists.ts';
import { REVISIONS } from '#core/protocol/revisions.ts';

const union = (values: readonly string[]): string => values.map((value) => `'${value}'`).join(' | ');

const TYPES: Partial<Record<SettingType, string>> = {
  ...{ flag: 'boolean', duration: 'number', port: 'number', list: 'string[]' },
  ...{ table: 'Record<string, string>', json: 'Record<string, unknown>', roots: '{ uri: string; name?: string }[]' },
};

function settingsType(server: SettingGroup['server']): string {
  const settings = SETTINGS.filter(({ group, windowOnly }) => group.server === server && !windowOnly);
  const members = nested(settings, ({ name, type, required, choices, label, about = label }) => [
    name,
    `/** ${about}. */\n${name}${required ? '' : '?'}: ${choices ? union(choices) : (TYPES[type] ?? 'string')};\n`,
  ]);
  const lines = Object.entries(members).map(([name, each]) =>
    typeof each === 'string' ? each : `${name}?: {\n${Object.values(each).join('')}};\n`,
  );
  return `{\n${lines.join('')}}`;
}

/** What api/settings.d.ts stands for, as text that imports nothing. */
export const apiTypes = (): string => `export type Revision = ${union(REVISIONS)};
export type ListName = ${union(LIST_NAMES)};
export interface CommonSettings ${settingsType('any')}
export interface StdioSettings ${settingsType('stdio')}
export interface HttpSettings ${settingsType('http')}
`;
