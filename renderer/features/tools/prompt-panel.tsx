import { createContext, type ReactElement, useContext, useMemo, useState } from 'react';
import { arrayAt, at, type JsonObject, stringAt } from '#core/base/json/value.ts';
import { useCompletions } from '#renderer/services/use-completions.ts';
import { type ControlProps, SuggestingControl, TextControl } from './form/controls.tsx';
import { isRecord } from './form/shape.ts';
import { useReading } from './form/value-editor.tsx';
import { RequestPanel, useDraft } from './request-panel.tsx';

const MOST_ARGUMENTS = 1000;

const Prompt = createContext({ tab: 0, prompt: '', given: {} as JsonObject });

function ArgumentControl({ name, ...control }: ControlProps & { name: string }): ReactElement {
  const { tab, prompt, given } = useContext(Prompt);
  const [focused, setFocused] = useState(false);
  const others = Object.entries(given).filter(
    (pair): pair is [string, string] => pair[0] !== name && typeof pair[1] === 'string',
  );
  const value = stringAt(control.value) ?? '';
  const question = {
    tab,
    ref: { type: 'ref/prompt', name: prompt } as const,
    name,
    value,
    others: Object.fromEntries(others),
  };
  const suggestions = useCompletions(question, focused);
  // A one-line field would drop the line breaks.
  if (value.includes('\n')) return <TextControl {...control} />;
  return <SuggestingControl {...control} suggestions={suggestions} onFocusChange={setFocused} />;
}

/** A prompt's arguments as a schema, so that they get the form that tools have. */
function schemaOf(entry: unknown): { properties: JsonObject; required: string[] } {
  const named = (arrayAt(entry, 'arguments') ?? []).slice(0, MOST_ARGUMENTS).flatMap((argument) => {
    const name = stringAt(argument, 'name');
    return name === undefined ? [] : [{ name, argument }];
  });
  const field = (argument: unknown): JsonObject => ({
    type: 'string',
    title: stringAt(argument, 'title'),
    description: stringAt(argument, 'description'),
  });
  return {
    properties: Object.fromEntries(named.map(({ name, argument }) => [name, field(argument)])),
    required: named.filter(({ argument }) => at(argument, 'required') === true).map(({ name }) => name),
  };
}

export function PromptPanel({ tab, name, entry }: { tab: number; name: string; entry: unknown }): ReactElement {
  const schema = useMemo(() => schemaOf(entry), [entry]);
  const draft = useDraft(tab, `prompt ${name}`, schema);
  const { value } = useReading(draft[0].text);
  const given = isRecord(value) ? value : {};
  const problems = [
    ...schema.required
      .filter((each) => !Object.hasOwn(given, each))
      .map((each) => ({ path: [each], message: 'is missing' })),
    ...Object.keys(given)
      .filter((each) => typeof given[each] !== 'string')
      .map((each) => ({ path: [each], message: 'must be a string' })),
  ];
  return (
    <Prompt value={{ tab, prompt: name, given }}>
      <RequestPanel
        {...{ tab, name, schema, draft }}
        method="prompts/get"
        verdict={{ problems }}
        Text={ArgumentControl}
        words={{
          action: 'Get',
          command: 'Get this prompt',
          empty: 'Fill in the arguments and press Get to see the messages.',
        }}
      />
    </Prompt>
  );
}
