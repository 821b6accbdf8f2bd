import type { Command } from 'commander';
import type { Connection } from '#core/client/connection.ts';
import type { ServerConfig } from '#core/contract/server-config.ts';

export type InputOptions = Record<never, never>;

export const withInputOptions = (command: Command): Command => command;

export const applyClientOptions = (config: ServerConfig, _options: InputOptions): ServerConfig => config;

/** Called before the connection opens. */
export async function answerInputs(_connection: Connection, _options: InputOptions): Promise<void> {}
