import { parseArgs } from 'node:util';

export interface DeskOptions {
  /** Undefined for stdio; 0 for any free port. */
  httpPort?: number;
  faulty: boolean;
}

/** Reads `[--http [PORT]] [--faulty]`. */
export function parseOptions(args: string[]): DeskOptions {
  const options = { http: { type: 'boolean' }, faulty: { type: 'boolean', default: false } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: args.includes('--http') });
  const port = positionals.join(' ') || '0';
  if (!/^\d+$/.test(port) || Number(port) > 65_535)
    throw new Error(`--http takes a port from 0 to 65535, not "${port}".`);
  return { httpPort: values.http ? Number(port) : undefined, faulty: values.faulty };
}
