export interface Root {
  uri: string;
  name?: string;
}

/** What a setting of each type holds. */
export interface SettingValues {
  text: string;
  secret: string;
  file: string;
  folder: string;
  choice: string;
  flag: boolean;
  /** In milliseconds, and written in seconds wherever a person types it. */
  duration: number;
  port: number;
  list: string[];
  table: Record<string, string>;
  json: Record<string, unknown>;
  roots: Root[];
}

export type SettingType = keyof SettingValues;

/** All that the command line, scenarios, the API and the form need to know of a setting. */
export interface SettingSpec {
  type: SettingType;
  label: string;
  /** For the option's help, the field's hint and the API's type. */
  about?: string;
  /** As commander takes it. */
  option?: string;
  /** In a scenario's `server`, where that is not its name. */
  scenarioKey?: string;
  /** Only the window acts on it. */
  windowOnly?: true;
  required?: true;
  choices?: readonly string[];
  /** Further values of the option and the scenario key, which leave it unset. */
  auto?: string;
  /** What holds while it is unset. */
  placeholder?: string;
  /** Of a list or table: what one row is. */
  item?: string;
  /** Of a table: what stands between a name and its value in the option. */
  separator?: '=' | ':';
}

export type ValuesOf<Specs extends Record<string, SettingSpec>> = {
  -readonly [Name in keyof Specs]?: Specs[Name] extends { choices: readonly (infer Choice)[] }
    ? Choice
    : SettingValues[Specs[Name]['type']];
};

export interface SettingGroup {
  server: 'stdio' | 'http' | 'any';
  /** Its heading in the form and in --help. One without is always on view. */
  title?: string;
  /** The member of the config that holds its settings. */
  member?: string;
  specs: Record<string, SettingSpec>;
}

export interface Setting extends SettingSpec {
  name: string;
  /** Such as `tls.caFile`. */
  key: string;
  group: SettingGroup;
}
