/** An error that a command throws is printed, and exits with `usage` unless it is a failure to connect. */
export const EXIT = { ok: 0, failed: 1, usage: 2, noConnection: 3 } as const;
