import { LATEST_LEGACY, LATEST_MODERN } from '#core/protocol/revisions.ts';
import { ruleGroup } from '../check.ts';

export const featureProbeRules = ruleGroup({ probe: 'always', spec: 'server/resources' }, [
  {
    id: 'resources/listed-unreadable',
    level: 'error',
    summary:
      'Reading a resource that was just listed fails or gets no reply. It is a warning while others can be read.',
    fix: 'List only what can be read, with the very URI that the read handler expects.',
    spec: '#reading-resources',
  },
  {
    id: 'resources/completed-unreadable',
    level: 'warning',
    summary: "Reading a template, filled with the server's own completions, fails.",
    fix: 'Suggest only values that lead to a resource, and decode percent-escapes when matching the URI.',
    spec: '#resource-templates',
  },
  {
    id: 'resources/not-found-code',
    level: 'error',
    earlier: { until: LATEST_LEGACY, level: 'warning' },
    summary:
      'Reading an invented URI does not give the code for a missing resource: -32002, or from 2026-07-28 -32602. A result with contents is at most a warning.',
    fix: 'Answer a URI that does not exist with error -32002 up to 2025-11-25, and with -32602 from 2026-07-28.',
    spec: '#error-handling',
  },
  {
    id: 'resources/not-found-empty-contents',
    level: 'error',
    since: LATEST_MODERN,
    summary: 'Reading an invented URI succeeds with `contents: []`.',
    fix: 'Answer a URI that does not exist with error -32602.',
    spec: '#error-handling',
  },
  {
    id: 'resources/not-found-no-uri',
    level: 'hint',
    summary: 'The error for a missing resource has no `data.uri`.',
    fix: 'Put the URI in data.uri, so that a client can tell a missing resource from other refusals.',
    spec: '#error-handling',
  },
  {
    id: 'subscriptions/declared-unimplemented',
    level: 'hint',
    summary:
      '`subscribe` or, from 2026-07-28, `listChanged` is declared, but subscribing or unsubscribing fails with -32601.',
    fix: 'Add the handler, or take the flag out of the capabilities.',
    spec: '#capabilities',
  },
  {
    id: 'prompts/unknown-name-code',
    level: 'warning',
    summary: 'An invented prompt name does not give -32602.',
    fix: 'Answer a prompt name that does not exist with error -32602.',
    spec: 'server/prompts#error-handling',
  },
  {
    id: 'prompts/missing-argument-code',
    level: 'warning',
    summary: 'Leaving out a required argument does not give -32602.',
    fix: 'Answer with error -32602, or do not mark the argument as required.',
    spec: 'server/prompts#error-handling',
  },
  {
    id: 'completion/capability-undeclared',
    level: 'error',
    since: '2025-03-26',
    summary: 'Completion gives suggestions, although `completions` is not declared.',
    fix: 'Add completions: {} to the capabilities. Hosts do not ask for what is not declared.',
    spec: 'server/utilities/completion#capabilities',
  },
  {
    id: 'completion/declared-unimplemented',
    level: 'hint',
    since: '2025-03-26',
    summary: '`completions` is declared, but `completion/complete` fails with -32601.',
    fix: 'Add the handler, or take completions out of the capabilities.',
    spec: 'server/utilities/completion#capabilities',
  },
  {
    id: 'completion/unsupported-code',
    level: 'warning',
    since: '2025-03-26',
    summary: 'A server without `completions` refuses completion with a code other than -32601.',
    fix: 'Answer completion/complete with error -32601.',
    spec: 'server/utilities/completion#error-handling',
  },
  {
    id: 'completion/bad-request-code',
    level: 'warning',
    since: '2025-03-26',
    summary: 'On a server that has prompts, completion for an invented one does not give -32602.',
    fix: 'Answer a prompt name that does not exist with error -32602.',
    spec: 'server/utilities/completion#error-handling',
  },
  {
    id: 'logging/set-level-unimplemented',
    level: 'hint',
    until: LATEST_LEGACY,
    summary: '`logging` is declared, but `logging/setLevel` fails with -32601.',
    fix: 'Add the handler. Hosts call it as soon as they see the capability.',
    spec: 'server/utilities/logging#setting-log-level',
  },
  {
    id: 'logging/invalid-level-code',
    level: 'warning',
    summary: 'An invented log level does not give -32602.',
    fix: 'Refuse any level but the eight syslog names with error -32602.',
    spec: 'server/utilities/logging#error-handling',
  },
]);
