import type { ReactElement } from 'react';
import { stringifyExact } from '#core/base/json/exact.ts';
import { formDefaults } from '#core/protocol/inputs.ts';
import { describeProblems, useReading, useSchema, ValueEditor } from '#renderer/features/tools/form/value-editor.tsx';
import { useQuery } from '#renderer/services/engine.ts';
import { Button } from '#renderer/ui/button.tsx';
import { give, QuestionFrame, type QuestionProps, Refusals, useTyped } from './question-frame.tsx';

export function FormQuestion(props: QuestionProps): ReactElement {
  const { tab, question } = props;
  const schema = useSchema(question.schema);
  const [typed, setText] = useTyped(props, 'content');
  const text = typed ?? stringifyExact(formDefaults(schema), 2);
  const reading = useReading(text);
  const isReadable = reading.value !== undefined;
  const { data: verdict } = useQuery(
    'checkAnswer',
    isReadable && typed !== undefined ? { tab, question: question.id, content: text } : undefined,
  );
  const problems = verdict && describeProblems(verdict, 'The answer');
  const blocker = reading.long ? 'The answer is too long.' : reading.fault?.message;
  const remark = blocker ?? (problems ? `${problems}. You can send it anyway.` : verdict?.unchecked);
  const accept = (): void => {
    if (!blocker) void give(props, { result: { action: 'accept', content: reading.value } });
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
      <ValueEditor label="Answer" {...{ schema, text, reading, verdict }} onChange={setText} onSubmit={accept} />
    </QuestionFrame>
  );
}
