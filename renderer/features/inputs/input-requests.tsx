import { type ReactElement, useState } from 'react';
import { useCommands } from '#renderer/services/commands.ts';
import { engine, useQuery } from '#renderer/services/engine.ts';
import { useTabSummary } from '#renderer/services/tabs.ts';
import { FormQuestion } from './form-question.tsx';
import { RootsDialog } from './roots-dialog.tsx';
import { SamplingQuestion } from './sampling-question.tsx';
import { UrlQuestion } from './url-question.tsx';

const QUESTIONS = { form: FormQuestion, url: UrlQuestion, sampling: SamplingQuestion };

/** Shows the server's questions one at a time, and the roots dialog. */
export function InputRequests({ tab }: { tab: number }): ReactElement {
  const { first: question, count = 1 } = useQuery('question', { tab }, 'inputs').fresh ?? {};
  const [roots, setRoots] = useState<string[]>();
  const editRoots = async (): Promise<void> =>
    setRoots((await engine.tabConfig({ tab })).client?.roots?.map(({ uri }) => uri) ?? []);
  useCommands([{ id: 'roots.edit', title: 'Change the roots…', disabled: !useTabSummary(tab)?.live, run: editRoots }]);
  const Question = question && QUESTIONS[question.kind];
  return (
    <>
      {Question && <Question key={`${tab} ${question.id}`} tab={tab} question={question} count={count} />}
      {roots && <RootsDialog tab={tab} roots={roots} onClose={() => setRoots(undefined)} />}
    </>
  );
}
