import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { RULES } from '#core/analysis/rules/index.ts';
import { RULES_DOC, rulesDoc } from '../../../scripts/generate-rules-doc.ts';

test('docs/rules.md is current; if not, run node scripts/generate-rules-doc.ts', () => {
  expect(readFileSync(RULES_DOC, 'utf8')).toBe(rulesDoc());
});

test('no two rules have one id', () => {
  expect(new Set(RULES.map(({ id }) => id)).size).toBe(RULES.length);
});
