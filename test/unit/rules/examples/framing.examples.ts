import type { Example } from '../script.ts';

export const examples: Record<string, Example> = {
  'framing/stdout-not-json': {
    fail: (s) => s.line('warming up'),
    pass: (s) => s.frame('in', 'stderr', 'warming up'),
  },
};
