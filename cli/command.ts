import type { Command } from 'commander';

/** What follows `--`, if anything does. */
export type ServerCommand = string[] | undefined;

/** One file a command. */
export interface CommandModule {
  define(command: Command): void;
  /** Gives the exit code, so that no command can end without one. */
  run(operands: never, options: never, serverCommand: ServerCommand): Promise<number>;
}

export const examples = (...lines: string[]): string => `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
