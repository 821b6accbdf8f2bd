import type { Handlers } from '#electron/contract/call.ts';
import type { scenarioCalls } from '#electron/contract/scenarios.ts';
import type { Engine } from './engine.ts';
import type { ScenarioRunner } from './scenarios/runner.ts';

export function scenarioHandlers(engine: Engine): Handlers<typeof scenarioCalls> {
  let loading: Promise<ScenarioRunner> | undefined;
  const runner = (): Promise<ScenarioRunner> => {
    loading ??= import('./scenarios/runner.ts').then(({ ScenarioRunner }) => new ScenarioRunner(engine));
    return loading;
  };
  const saving = () => import('./scenarios/saving.ts');
  return {
    suggestScenarioPath: async ({ tab }) => (await saving()).suggestPath(engine.tab(tab)),
    async draftScenario(input) {
      const { text, isAddition, notes } = await (await saving()).draftOf(engine, input);
      return { text, isAddition, notes };
    },
    saveScenario: async (input) => (await saving()).saveDraft(engine, input),
    openScenario: async ({ path }) => (await runner()).open(path),
    scenario: async () => (await loading)?.summary(),
    scenarioTest: async ({ test }) => (await runner()).detail(test),
    runScenario: async (input) => (await runner()).run(input),
    stopScenario: async () => (await runner()).stop(),
    openTestTrace: async ({ test }) => (await runner()).openTrace(test),
    copyDemoScenario: async ({ path }) => (await runner()).copyDemo(path),
  };
}
