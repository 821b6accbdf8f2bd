import { isModern, type Revision } from '#core/protocol/revisions.ts';
import { base64, uri, uriTemplate } from './formats.ts';
import {
  anyObject,
  arrayOf,
  blamed,
  blamedInside,
  depending,
  flag,
  fraction,
  fromLaterRevision,
  integer,
  type Members,
  mapOf,
  object,
  oneOf,
  optional,
  type Shape,
  shape,
  string,
  tagged,
  text,
} from './shape.ts';

export interface Parts {
  /** An optional member from that revision on. */
  since: (first: Revision, member: Shape) => Shape;
  role: Shape;
  resourceUri: Shape;
  implementation: Shape;
  capabilities: Shape;
  resource: Shape;
  template: Shape;
  contents: Shape;
  tool: Shape;
  prompt: Shape;
  /** Content blocks by their `type`; false for those that the revision lacks. */
  media: Members;
  block: Shape;
}

export const meta = object({}, 'Meta');
const present = optional(anyObject);

/** The objects that several messages hold, as one revision has them. */
export function partsOf(revision: Revision): Parts {
  const modern = isModern(revision);
  const since: Parts['since'] = (first, member) => (revision >= first ? optional(member) : fromLaterRevision);
  const role = oneOf('user', 'assistant');
  const resourceUri = blamedInside('resources/uri-invalid', uri);
  const _meta = since('2025-06-18', meta);

  const icon = { src: uri, mimeType: text, sizes: optional(arrayOf(string)), theme: optional(oneOf('light', 'dark')) };
  const icons = since('2025-11-25', blamed('icons/shape', arrayOf(object(icon, 'Icon'))));
  const named = { name: string, title: since('2025-06-18', string) };
  const entry = { ...named, description: text, icons, _meta };
  const annotation = {
    audience: optional(arrayOf(role)),
    priority: optional(fraction),
    lastModified: since('2025-06-18', string),
  };
  const annotations = optional(blamed('resources/annotations-invalid', object(annotation, 'Annotations')));
  const described = { ...entry, mimeType: text, annotations };
  const resource = { ...described, uri: resourceUri, size: optional(blamed('resources/size-not-integer', integer)) };

  const item = { uri: resourceUri, mimeType: text, _meta };
  const withText = object(item, 'Contents');
  const withBlob = object({ ...item, blob: blamedInside('resources/blob-not-base64', base64) }, 'Contents');
  const bodiless = shape({ expected: 'one with a string in "text" or "blob"', fits: () => false });
  const contents = depending(anyObject, (value) => {
    if (typeof value.text === 'string') return withText;
    return typeof value.blob === 'string' ? withBlob : blamed('resources/contents-no-body', bodiless);
  });

  const blockOf = (members: Members): Shape => object({ ...members, annotations, _meta }, 'Block');
  const binary = blockOf({ data: blamedInside('content/data-not-base64', base64), mimeType: string });
  const media = { text: blockOf({ text: string }), image: binary, audio: revision >= '2025-03-26' && binary };
  const links = {
    resource: blockOf({ resource: contents }),
    resource_link: revision >= '2025-06-18' && object(resource, 'Block'),
  };

  const dialect = revision >= '2025-11-25' && text;
  const objectSchema = object({
    $schema: dialect,
    type: oneOf('object'),
    properties: !modern && optional(blamed('tools/entry-invalid', mapOf(anyObject))),
    required: !modern && optional(blamed('tools/entry-invalid', arrayOf(string))),
  });
  const toolHints = {
    title: text,
    readOnlyHint: flag,
    destructiveHint: flag,
    idempotentHint: flag,
    openWorldHint: flag,
  };
  const tool = {
    ...entry,
    inputSchema: blamed('tools/input-schema-root', objectSchema),
    outputSchema: since(
      '2025-06-18',
      modern ? object({ $schema: dialect }) : blamed('tools/output-schema-root', objectSchema),
    ),
    annotations: since('2025-03-26', object(toolHints)),
    execution:
      !modern && since('2025-11-25', object({ taskSupport: optional(oneOf('forbidden', 'optional', 'required')) })),
  };
  const promptArguments = optional(arrayOf(object({ ...named, description: text, required: flag })));

  const taskRequests = optional(object({ tools: optional(object({ call: present })) }));
  const capabilities = {
    resources: optional(object({ subscribe: flag, listChanged: flag })),
    tools: optional(object({ listChanged: flag })),
    prompts: optional(object({ listChanged: flag })),
    logging: present,
    completions: since('2025-03-26', anyObject),
    tasks: !modern && since('2025-11-25', object({ list: present, cancel: present, requests: taskRequests })),
    experimental: optional(mapOf(anyObject)),
    // Extensions were announced this way before a revision said so.
    extensions: modern && optional(mapOf(anyObject)),
  };

  return {
    since,
    role,
    resourceUri,
    implementation: object({
      ...named,
      version: string,
      description: since('2025-11-25', string),
      websiteUrl: since('2025-11-25', uri),
      icons,
    }),
    capabilities: blamedInside('lifecycle/capability-shape', object(capabilities, 'Capabilities')),
    resource: blamed('resources/entry-invalid', object(resource, 'Resource')),
    template: blamed(
      'resources/template-entry-invalid',
      object({ ...described, uriTemplate: blamedInside('resources/template-syntax', uriTemplate) }, 'Template'),
    ),
    contents,
    tool: object(tool, 'Tool'),
    prompt: object({ ...entry, arguments: promptArguments }, 'Prompt'),
    media,
    block: blamedInside('content/block-invalid', tagged('type', { ...media, ...links })),
  };
}
