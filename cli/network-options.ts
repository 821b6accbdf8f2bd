import type { Command } from 'commander';
import type { HttpConfig } from '#core/contract/server-config.ts';

export type NetworkOptions = Record<never, never>;

export const withNetworkOptions = (command: Command): Command => command;

export const applyNetworkOptions = (config: HttpConfig, _options: NetworkOptions): HttpConfig => config;
