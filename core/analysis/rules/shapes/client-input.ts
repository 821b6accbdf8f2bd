import { isModern, type Revision } from '#core/protocol/revisions.ts';
import { uri } from './formats.ts';
import { meta, type Parts } from './parts.ts';
import {
  anyObject,
  anything,
  arrayOf,
  boolean,
  depending,
  either,
  fraction,
  integer,
  type Members,
  mapOf,
  number,
  object,
  oneOf,
  optional,
  type Shape,
  string,
  tagged,
  text,
  withRule,
} from './shape.ts';

const strings = arrayOf(string);

function formField(revision: Revision): Shape {
  const hasDefaults = revision >= '2025-11-25';
  const field = (initial: Shape | false, members: Members = {}): Shape =>
    object({ title: text, description: text, default: initial && optional(initial), ...members });
  const textField = (members: Members): Shape => field(hasDefaults && string, members);
  const titled = arrayOf(object({ const: string, title: string }));
  const numeric = field(hasDefaults && number, { minimum: optional(number), maximum: optional(number) });
  const free = textField({
    minLength: optional(integer),
    maxLength: optional(integer),
    format: optional(oneOf('email', 'uri', 'date', 'date-time')),
  });
  const choices = hasDefaults
    ? [textField({ enum: strings }), textField({ oneOf: titled })]
    : [textField({ enum: strings, enumNames: optional(strings) })];
  const items = either(object({ type: oneOf('string'), enum: strings }), object({ anyOf: titled }));
  return tagged('type', {
    string: either(free, ...choices),
    number: numeric,
    integer: numeric,
    boolean: field(boolean),
    array: hasDefaults && field(strings, { items, minItems: optional(integer), maxItems: optional(integer) }),
  });
}

/** The parameters of `elicitation/create`. `common` are the members that any request of the revision may have. */
export function elicitationOf(revision: Revision, common: Members): Shape {
  const hasModes = revision >= '2025-11-25';
  const requestedSchema = object({
    $schema: hasModes && text,
    type: oneOf('object'),
    properties: mapOf(withRule('elicitation/schema-not-flat', formField(revision))),
    required: optional(strings),
  });
  const mode = hasModes && optional(oneOf('form', 'url'));
  const form = object({ ...common, message: string, mode, requestedSchema }, 'Elicitation');
  const visit = object(
    { ...common, message: string, url: uri, elicitationId: !isModern(revision) && string },
    'Elicitation',
  );
  return depending(anyObject, (params) => (hasModes && params.mode === 'url' ? visit : form));
}

/** The parameters of `sampling/createMessage`. */
export function samplingOf(revision: Revision, common: Members, { since, role, media, block, tool }: Parts): Shape {
  const hasTools = revision >= '2025-11-25';
  const _meta = hasTools && optional(meta);
  const toolResult = {
    toolUseId: string,
    content: arrayOf(block),
    structuredContent: !isModern(revision) && optional(anyObject),
    isError: optional(boolean),
    _meta,
  };
  const one = tagged('type', {
    ...media,
    tool_use: hasTools && object({ id: string, name: string, input: anyObject, _meta }),
    tool_result: hasTools && object(toolResult),
  });
  const several = arrayOf(one);
  const content = depending(anything, (value) => (hasTools && Array.isArray(value) ? several : one));
  const priority = optional(fraction);
  const preferences = {
    hints: optional(arrayOf(object({ name: text }))),
    costPriority: priority,
    speedPriority: priority,
    intelligencePriority: priority,
  };
  const members = {
    ...common,
    messages: arrayOf(object({ role, content, _meta })),
    maxTokens: integer,
    systemPrompt: text,
    temperature: optional(number),
    stopSequences: optional(strings),
    includeContext: optional(oneOf('none', 'thisServer', 'allServers')),
    metadata: optional(anyObject),
    modelPreferences: optional(object(preferences)),
    tools: since('2025-11-25', arrayOf(tool)),
    toolChoice: since('2025-11-25', object({ mode: optional(oneOf('auto', 'none', 'required')) })),
  };
  return object(members, 'Sampling');
}
