import { LIST_CAPABILITIES } from './lists.ts';
import { methodOf } from './methods.ts';
import { isModern, LATEST_LEGACY, LATEST_MODERN, type Revision } from './revisions.ts';
import type { Run } from './run.ts';

export interface ManualStep {
  text: string;
  choices: { method: string; revision: Revision }[];
}

const handshakeOf = (revision: Revision): ManualStep['choices'][number] => ({
  method: isModern(revision) ? 'server/discover' : 'initialize',
  revision,
});

function firstStep(run: Run): ManualStep {
  const choices = (run.pinned ? [run.pinned] : [LATEST_LEGACY, LATEST_MODERN]).map(handshakeOf);
  const last = run.steps.findLast(({ name }) => methodOf(name).handshake);
  if (last?.state === 'waiting') return { text: `Waiting for the reply to ${last.name}.`, choices: [] };
  if (last) return { text: `${last.name} agreed on no revision. ${last.detail ?? ''}`.trim(), choices };
  return {
    text: `Step 1. Up to ${LATEST_LEGACY}, begin with initialize. From ${LATEST_MODERN}, server/discover is optional.`,
    choices,
  };
}

/** What the user sends next on a connection that was opened without a handshake. */
export function nextManualStep(run: Run): ManualStep {
  const { revision, asked, sessionId, target } = run;
  if (!revision) return firstStep(run);
  if (!isModern(revision) && !run.initializedSent) {
    const agreed = asked === revision ? `The server agreed to ${revision}` : `Asked for ${asked}, it chose ${revision}`;
    const session = sessionId === undefined ? '' : ' Its Mcp-Session-Id is sent from now on.';
    return {
      text: `Step 2. ${agreed}.${session} Finish the handshake.`,
      choices: [{ method: 'notifications/initialized', revision }],
    };
  }
  const advice = isModern(revision)
    ? ' Each request carries the revision in _meta.'
    : target.transport === 'http' && run.getStream === undefined
      ? ' For notifications, open the GET stream at the top.'
      : '';
  const declared = LIST_CAPABILITIES.filter((name) => !run.capabilities || run.capabilities[name]);
  return {
    text: `Ready on ${revision}. Nothing is listed until you ask.${advice}`,
    choices: declared.map((name) => ({ method: `${name}/list`, revision })),
  };
}
