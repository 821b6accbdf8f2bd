/** `unchecked`: it could not be tried, or did not apply. */
export type Outcome = 'passed' | 'failed' | 'unchecked';

export interface Case {
  name: string;
  outcome: Outcome;
  /** It passed, but with something that should be put right. */
  warned?: boolean;
  durationMs?: number;
  /** One line: why it failed or was not checked, or what passed. */
  message?: string;
  /** Lines below the message, such as a diff, a fix or the path of a trace. */
  details?: string[];
  file?: string;
  line?: number;
}

export interface Suite {
  name: string;
  cases: Case[];
}

/** What an audit or a test run hands to a reporter. Its text may come from a server: each reporter makes it safe. */
export interface Report {
  name: string;
  durationMs: number;
  suites: Suite[];
}

export function tallyOf(suites: readonly Suite[]): Record<Outcome, number> {
  const tally = { passed: 0, failed: 0, unchecked: 0 };
  for (const { cases } of suites) for (const { outcome } of cases) tally[outcome]++;
  return tally;
}
