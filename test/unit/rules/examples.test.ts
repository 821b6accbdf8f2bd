import { describe, expect, test } from 'vitest';
import { RULES } from '#core/analysis/rules/index.ts';
import { type Example, Script } from './script.ts';

type Examples = Record<string, Example>;
const tablesOf = (files: Record<string, Examples>) => Object.values(files).flatMap((table) => Object.entries(table));

// Other folders hold, and run, the examples of the rules that need more than frames.
const everywhere = tablesOf(import.meta.glob<Examples>('../**/*.examples.ts', { eager: true, import: 'examples' }));
const here = tablesOf(import.meta.glob<Examples>('./examples/*.examples.ts', { eager: true, import: 'examples' }));

test('every rule has a passing and a failing example, and every example a rule', () => {
  const has = (plays: unknown) => plays !== undefined && [plays].flat().length > 0;
  const complete = everywhere.filter(([, { pass, fail }]) => has(pass) && has(fail)).map(([id]) => id);
  expect(complete.sort()).toEqual(RULES.map(({ id }) => id).sort());
});

describe.each(here)('%s', (id, example) => {
  const { also = [] } = example;
  const drawnBy = async (play: (script: Script) => unknown) => {
    const script = new Script(example, {}).start();
    play(script);
    await script.findings.finish();
    return script.rules().filter((rule) => !also.includes(rule));
  };
  test.each([example.fail].flat())('fails %#', async (play) => expect(await drawnBy(play)).toEqual([id]));
  test.each([example.pass].flat())('passes %#', async (play) => expect(await drawnBy(play)).toEqual([]));
});
