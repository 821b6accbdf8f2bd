export const EXIT = { ok: 0, failed: 1, usage: 2, noConnection: 3 } as const;

/** Wrong usage or a bad input file. Its message is printed, and the exit code is 2. */
export class UsageError extends Error {}
