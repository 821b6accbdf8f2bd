import type { JsonObject } from '#core/base/json/value.ts';
import { SONDE_VERSION } from '#core/base/version.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import { EXTENSIONS } from '#core/protocol/extensions/index.ts';
import { isModern, LATEST_LEGACY, type Revision } from '#core/protocol/revisions.ts';
import type { Answerer } from './inputs/answerer.ts';

export const clientInfo = ({ client }: ServerConfig): JsonObject => ({
  name: client?.name ?? 'sonde',
  version: client?.version ?? SONDE_VERSION,
});

const when = (condition: boolean, members: JsonObject): JsonObject => (condition ? members : {});

/** The capabilities in the settings, or else those that the answerer can serve in this revision. */
export function clientCapabilities(
  { config: { client }, answerer: { kinds } }: { config: ServerConfig; answerer: Answerer },
  revision: Revision,
): JsonObject {
  if (client?.capabilities) return client.capabilities;

  const hasModes = revision >= LATEST_LEGACY;
  const form = kinds.includes('form') && revision >= '2025-06-18';
  const url = kinds.includes('url') && hasModes;
  const sampling = kinds.includes('sampling');
  const requests = {
    ...when(form || url, { elicitation: { create: {} } }),
    ...when(sampling, { sampling: { createMessage: {} } }),
  };
  return {
    ...when(kinds.includes('roots') || client?.roots !== undefined, {
      roots: when(kinds.includes('roots') && !isModern(revision), { listChanged: true }),
    }),
    ...when(sampling, { sampling: when(hasModes, { tools: {} }) }),
    ...when(form || url, { elicitation: { ...when(form && hasModes, { form: {} }), ...when(url, { url: {} }) } }),
    ...when(revision === LATEST_LEGACY && (form || url || sampling), { tasks: { list: {}, cancel: {}, requests } }),
    ...when(isModern(revision), { extensions: Object.fromEntries(EXTENSIONS.map(({ id }) => [id, {}])) }),
  };
}
