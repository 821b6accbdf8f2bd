import type { ReactElement } from 'react';
import { stringifyExact } from '#core/base/json/exact.ts';
import { formDefaults } from '#core/protocol/inputs.ts';
import {
  describeProblems,
  useParsedJson,
  useSchema,
  ValueEditor,
} from '#renderer/features/tools/form/value-editor.tsx';
import { useQuery } from '#renderer/services/engine.ts';
import { Button } from '#renderer/ui/button.tsx';
import { QuestionFrame, type QuestionProps, Refusals, sendAnswer, useTyped } from './question-frame.tsx';

export function FormQuestion(props: QuestionProps): ReactElement {
  const { tab, question } = props;
  const schema = useSchema(question.schema);
  const [typed, setText] = useTyped(props, 'content');
  const text = typed ?? stringifyExact(formDefaults(schema), 2);
  const parsed = useParsedJson(text);
  const isReadable = parsed.value !== undefined;
  const { data: verdict } = useQuery(
    'checkAnswer',
    isReadable && typed !== undefined ? { tab, question: question.id, content: text } : undefined,
  );
  const problems = verdict && describeProblems(verdict, 'The answer');
  const blocker = parsed.long ? 'The answer is too long.' : parsed.fault?.message;
  const remark = blocker ?? (problems ? `${problems}. You can send it anyway.` : verdict?.unchecked);
  const accept = (): void => {
    if (!blocker) void sendAnswer(props, { result: { action: 'accept', content: parsed.value } });
  };
  return (
    <QuestionFrame
      {...props}
      title="asks for input"
      onSubmit={accept}
      footer={
        <>
          <span role="status" className={`grow clip ${blocker ? 'tone-error' : 'tone-warning'}`} title={remark}>
            {remark}
          </span>
          <Refusals {...props} />
          <Button type="submit" variant="primary" disabled={blocker !== undefined}>
            Accept
          </Button>
        </>
      }
    >
      <p className="question-text wrap">{question.message}</p>
      <ValueEditor label="Answer" {...{ schema, text, parsed, verdict }} onChange={setText} onSubmit={accept} />
    </QuestionFrame>
  );
}
