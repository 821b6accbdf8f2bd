import type { JsonPath } from '#core/base/json/value.ts';

export interface Evidence {
  /** The frame that shows it. By default, the last one. */
  frame?: number;
  /** Where in the step. */
  place?: JsonPath;
  /** Lines below the message, such as a diff. */
  details?: string[];
}

/** Ends a test. */
export class StepFailure extends Error {
  readonly evidence: Evidence;

  constructor(message: string, evidence: Evidence = {}) {
    super(message);
    this.evidence = evidence;
  }
}
