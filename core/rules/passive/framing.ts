import type { Rule } from '../rule.ts';

export const framingRules: Rule[] = [
  {
    id: 'framing/stdout-not-json',
    level: 'error',
    summary: 'A line on stdout is not JSON.',
    fix: 'Write logs to stderr.',
    spec: 'basic/transports/stdio',
    on: {
      junk(check) {
        if (check.seen.frame.channel === 'stdio') check.report('A line on stdout is not JSON.');
      },
    },
  },
];
