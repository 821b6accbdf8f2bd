import type { ReactElement } from 'react';
import { formatCount, oneLine } from '#core/base/display.ts';
import { stringifyExact } from '#core/base/json/exact.ts';
import { SAMPLING_REJECTED, sampledText } from '#core/protocol/inputs.ts';
import { BlockList } from '#renderer/features/tools/block-list.tsx';
import { useParsedJson } from '#renderer/features/tools/form/value-editor.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { JsonEditor } from '#renderer/ui/json-editor.tsx';
import { Menu } from '#renderer/ui/menu.tsx';
import { QuestionFrame, type QuestionProps, sendAnswer, useTyped } from './question-frame.tsx';

const toolUse = (name: string): unknown => ({
  ...sampledText(''),
  content: [{ type: 'tool_use', id: `call_${crypto.randomUUID().slice(0, 8)}`, name, input: {} }],
  stopReason: 'toolUse',
});

/** The user stands in for the model: with text, or with the whole result as JSON. */
export function SamplingQuestion(props: QuestionProps): ReactElement {
  const { message, blocks, settings, tools = [] } = props.question;
  const [text = '', setText] = useTyped(props, 'text');
  const [json, setJson] = useTyped(props, 'json');
  const { value, fault } = useParsedJson(json ?? '');
  const result = json === undefined ? sampledText(text) : value;
  const send = (): void => {
    if (result !== undefined) void sendAnswer(props, { result });
  };
  const hidden = blocks ? blocks.count - blocks.shown.length : 0;
  return (
    <QuestionFrame
      {...props}
      title="asks for a model’s reply"
      onSubmit={send}
      footer={
        <>
          <Button
            aria-pressed={json !== undefined}
            onClick={() => setJson(json === undefined ? stringifyExact(result, 2) : undefined)}
          >
            As JSON
          </Button>
          {tools.length > 0 && (
            <Menu
              items={[...new Set(tools)].map((name) => ({
                label: oneLine(name, 80),
                run: () => setJson(stringifyExact(toolUse(name), 2)),
              }))}
            >
              Use a tool
            </Menu>
          )}
          <span role="status" className="grow clip tone-error" title={fault?.message}>
            {fault?.message}
          </span>
          <Button onClick={() => sendAnswer(props, { error: SAMPLING_REJECTED })}>Reject</Button>
          <Button type="submit" variant="primary" disabled={result === undefined}>
            Send
          </Button>
        </>
      }
    >
      <div className="block-scroll question-conversation">
        {message && (
          <p className="question-text wrap block">
            <strong>system</strong> {message}
          </p>
        )}
        <BlockList tab={props.tab} label="Conversation" blocks={blocks?.shown ?? []} />
        {hidden > 0 && <p className="question-text dim">The frame holds {formatCount(hidden)} more.</p>}
      </div>
      <div className="question-text question-stack">
        <p className="mono dim wrap">{settings}</p>
        {json === undefined ? (
          <textarea
            aria-label="Reply"
            rows={3}
            placeholder="What the model would say"
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
        ) : (
          <JsonEditor label="Reply" value={json} fault={fault} onChange={setJson} onSubmit={send} />
        )}
      </div>
    </QuestionFrame>
  );
}
