import { randomBytes } from 'node:crypto';
import type { Prober } from './prober.ts';

/** One line of the audit's report. */
export interface AuditCheck {
  name: string;
  /**
   * It is made where one of these rules holds, and only with `--thorough` if they say so: then on a connection of its
   * own. Without any, it is always made.
   */
  rules?: string[];
  /** It makes its connections itself. */
  connects?: true;
  /** Gives what was tried, in a few words. Throws Unchecked. */
  run(prober: Prober): Promise<string | undefined>;
}

/** A name that no server has. */
export const invented = (what: string): string => `sonde-${what}-${randomBytes(4).toString('hex')}`;

export const INVENTED_VERSION = '2099-12-31';
