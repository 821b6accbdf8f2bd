import type { Test } from './field.ts';
import type { Filter, Term } from './parse.ts';

/** Joins the tests that `testOf` gives for each term. `wanted` is false for a term under a negation. */
export function compileFilter(filter: Filter, testOf: (term: Term, wanted: boolean) => Test, wanted = true): Test {
  if (filter.type === 'text' || filter.type === 'field') return testOf(filter, wanted);
  if (filter.type === 'not') {
    const test = compileFilter(filter.part, testOf, !wanted);
    return (frame) => !test(frame);
  }
  const tests = filter.parts.map((part) => compileFilter(part, testOf, wanted));
  const decisive = filter.type === 'or';
  return (frame) => {
    for (const test of tests) if (test(frame) === decisive) return decisive;
    return !decisive;
  };
}

export function readsFindings(filter: Filter): boolean {
  if (filter.type === 'not') return readsFindings(filter.part);
  if (filter.type === 'field') return filter.field.readsFindings === true;
  return filter.type !== 'text' && filter.parts.some(readsFindings);
}
