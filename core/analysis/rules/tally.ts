import { counted } from '#core/base/display.ts';
import type { Finding } from './finding-store.ts';
import { LEVELS } from './rule.ts';

/** Such as `1 error, 2 hints`; empty when there are none. */
export const countByLevel = (findings: Finding[]): string =>
  LEVELS.toReversed()
    .map((level) => [level, findings.filter((finding) => finding.level === level).length] as const)
    .flatMap(([level, count]) => (count > 0 ? counted(count, level) : []))
    .join(', ');
