import { formatSize } from '#core/base/display.ts';
import { listOfMethod } from '#core/protocol/lists.ts';
import { ruleGroup } from '../check.ts';
import { toolSchemas } from './tool-schemas.ts';

/** The defaults of the official TypeScript SDK. */
export const SDK_LIMITS = { stdioBytes: 10 * 2 ** 20, pages: 64 } as const;

export const hostRules = ruleGroup({ level: 'hint', host: true }, [
  {
    id: 'hosts/sdk-rejects',
    summary: "A message fails the official TypeScript SDK's own schemas, in version 1.x or 2.x.",
    fix: 'Correct or leave out that member. The SDK takes a message whole or not at all.',
    spec: 'basic#schema',
  },
  {
    id: 'hosts/message-too-large',
    over: ['stdio'],
    summary: 'A message on stdout is over 10 MiB, the default limit of the TypeScript SDK.',
    fix: 'Split the content into smaller resources or pages, or return a link to it.',
    spec: 'basic/transports/stdio',
    on: {
      message(check) {
        const { length } = check.parsed.frame.bytes;
        if (length > SDK_LIMITS.stdioBytes)
          check.report(
            `A message has ${formatSize(length)}. Over 10 MiB, a host on the TypeScript SDK closes the connection.`,
          );
      },
    },
  },
  {
    id: 'hosts/too-many-pages',
    summary: `A list has more than ${SDK_LIMITS.pages} pages, the default limit of the TypeScript SDK 2.x.`,
    fix: 'Use larger pages.',
    spec: 'server/utilities/pagination#pagination-model',
    on: {
      result(check) {
        const { method, index } = check.parsed;
        const list = listOfMethod(method);
        if (!list || check.model.catalogue.lists[list].latest?.pages[SDK_LIMITS.pages]?.frame !== index) return;
        check.report(
          `${method} has more than ${SDK_LIMITS.pages} pages, so a host on the TypeScript SDK 2.x fails to list it.`,
          { cause: list },
        );
      },
    },
  },
  {
    id: 'hosts/array-without-items',
    summary: "An array in a tool's input schema has no `items`. That is legal, but VS Code rejects the tool.",
    fix: 'Add "items", with {} for any value.',
    spec: 'server/tools#tool',
    uses: [toolSchemas],
  },
  {
    id: 'hosts/boolean-subschema',
    summary:
      "A property in a tool's input schema is `true` or `false`. Where that is legal, some hosts still drop every tool.",
    fix: 'Write {} for true, and leave out a property that is false.',
    spec: 'server/tools#tool',
    uses: [toolSchemas],
  },
]);
