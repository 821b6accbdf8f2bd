import type { Command } from 'commander';

export interface Invocation {
  /** What followed `--`. */
  serverCommand?: string[];
  /** All the arguments, as given. */
  argv: string[];
}

/** One file a command. Its action sets `process.exitCode`. */
export interface CommandModule {
  define(command: Command, invocation: Invocation): void;
}

export const examples = (...lines: string[]): string => `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
