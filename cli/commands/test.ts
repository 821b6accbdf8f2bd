import { type Command, InvalidArgumentError, Option } from 'commander';
import { withSession } from '../target.ts';
import type { TestCommandOptions } from '../test-run.ts';

function jobs(text: string): number {
  if (/^[1-9]\d?$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number from 1 to 99.');
}

export const examples = [
  'sonde test desk.yaml --junit report.xml',
  'sonde test desk.yaml --name comment -- node server.js',
];

export function define(command: Command): void {
  withSession(command)
    .description('run scenario files')
    .usage('FILE.yaml... [TARGET] [options]')
    .argument('<files...>')
    .option('--junit <file>', 'also write a JUnit report')
    .option('--update', 'store snapshots that are missing or differ')
    .option('--name <text>', 'run only the tests whose name holds this text')
    .option('--traces <dir>', "keep the traces of failed tests here, and not in Sonde's own folder")
    .addOption(new Option('--jobs <number>', 'run this many tests at a time').argParser(jobs).conflicts('trace'))
    .addHelpText(
      'after',
      '\nA TARGET wins over the "server" of a file. --trace keeps the first failed test, or else the last.',
    );
}

export async function run(operands: string[], options: TestCommandOptions): Promise<number> {
  // Keeps the parsers and validators out of `sonde --help`.
  return (await import('../test-run.ts')).runScenarios(operands, options);
}
