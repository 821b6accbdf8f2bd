import type { JsonPath } from '#core/base/json/value.ts';

export interface Evidence {
  /** By default, the step's reply, or else the last frame. */
  frame?: number;
  /** Where in the step. */
  place?: JsonPath;
  /** Lines below the message, such as a diff. */
  details?: string[];
  /** The message has the end of the server's stderr already. */
  quotesStderr?: boolean;
}

/** Ends a test. */
export class StepFailure extends Error {
  readonly evidence: Evidence;

  constructor(message: string, evidence: Evidence = {}) {
    super(message);
    this.evidence = evidence;
  }
}
