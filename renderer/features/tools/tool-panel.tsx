import { type ReactNode, useState } from 'react';
import { at } from '#core/base/json/value.ts';
import { useQuery } from '#renderer/services/engine.ts';
import { Checkbox } from '#renderer/ui/form.tsx';
import { Notice } from '#renderer/ui/notice.tsx';
import { useSchema } from './form/value-editor.tsx';
import { RequestPanel, useDraft } from './request-panel.tsx';

/** What each annotation says when it is true, and when it is false. */
const HINTS = {
  readOnlyHint: ['read-only', 'writes'],
  destructiveHint: ['destructive', 'additive'],
  idempotentHint: ['idempotent', 'not idempotent'],
  openWorldHint: ['open world', 'closed world'],
};

function Annotations({ annotations }: { annotations: unknown }): ReactNode {
  const isReadOnly = at(annotations, 'readOnlyHint') === true;
  return Object.entries(HINTS).map(([hint, [yes, no]]) => {
    const value = at(annotations, hint);
    // These two mean nothing for a tool that only reads.
    if (typeof value !== 'boolean' || (isReadOnly && (hint === 'destructiveHint' || hint === 'idempotentHint')))
      return null;
    const tone = hint === 'destructiveHint' && value ? 'warning' : '';
    return (
      <span key={hint} className={`badge ${tone}`} title={`${hint}: ${value}. This is the server’s own claim.`}>
        {value ? yes : no}
      </span>
    );
  });
}

export function ToolPanel({ tab, name, entry }: { tab: number; name: string; entry: unknown }): ReactNode {
  const { data: tool } = useQuery('toolView', { tab, name }, 'catalogue');
  const schema = useSchema(tool?.schema);
  const draft = useDraft(tab, `tool ${name}`, schema);
  const args = draft[0].text.trim() ? draft[0].text : '{}';
  const { data: verdict } = useQuery('checkArguments', tool && { tab, name, args }, 'catalogue');
  const [asTask, setAsTask] = useState(false);
  if (!tool) return null;

  return (
    <>
      {tool.invalid && <Notice tone="error">Over HTTP, hosts must drop this tool: {tool.invalid}</Notice>}
      {!tool.schema && at(entry, 'inputSchema') !== undefined && (
        <Notice>The input schema is too large for a form. Write the arguments as JSON.</Notice>
      )}
      <RequestPanel
        {...{ tab, name, schema, draft, verdict }}
        method="tools/call"
        words={{
          action: tool.invalid ? 'Call anyway' : 'Call',
          command: 'Call this tool',
          empty: 'Fill in the arguments and press Call. The JSON is what will be sent.',
        }}
        extra={tool.task === 'optional' && asTask ? { task: {} } : undefined}
        force={tool.invalid !== undefined}
      >
        {tool.task === 'optional' && (
          <Checkbox checked={asTask} onChange={setAsTask}>
            As a task
          </Checkbox>
        )}
        {tool.task === 'required' && <span className="badge">runs as a task</span>}
        <Annotations annotations={at(entry, 'annotations')} />
      </RequestPanel>
    </>
  );
}
