import { arrayAt, at } from '#core/base/json/value.ts';
import { within } from '#core/base/within.ts';
import { CODE } from '#core/protocol/error-codes.ts';
import type { Exchange } from '#core/protocol/exchange.ts';
import { FLAG } from '#core/protocol/frame.ts';
import { describeHandshakeEnd, noCommonRevision } from '#core/protocol/lifecycle.ts';
import { isModern, LATEST_LEGACY, LATEST_MODERN, newestOf, type Revision } from '#core/protocol/revisions.ts';
import { clientCapabilities, clientInfo } from './identity.ts';
import type { Messenger } from './messenger.ts';
import { ConnectionError, type Reply } from './reply.ts';

/** How long a silent server gets before `initialize` follows the probe. */
const PROBE_MS = 750;
/** Once `initialize` is answered the probe gets as long again, within these bounds, as replies may come out of order. */
const REORDER_MS = { least: 150, most: 900 };
/** How long an HTTP server gets to take `notifications/initialized` before other requests overtake it. */
const INITIALIZED_MS = 2000;
/** With these an HTTP+SSE server refuses a POST to its stream's address. */
const SSE_STATUSES = [400, 404, 405];

export type Era = 'legacy' | 'modern';

/** Ready, or what a new connection must do differently. */
export type HandshakeEnd = 'ready' | Era | 'sse';

export interface HandshakePlan {
  /** Known from an earlier try; detected otherwise. */
  era?: Era;
  /** Whether HTTP+SSE is left to try. */
  maybeSse: boolean;
}

const hasExited = ({ recording }: Messenger): boolean => recording.model.run.exited;

const discover = (
  client: Messenger,
  revision: Revision,
  flags: number,
  onSent?: (exchange: Exchange) => void,
): Promise<Reply> => client.request('server/discover', undefined, { revision, flags, onSent, timeoutMs: onSent && 0 });

const initialize = (
  client: Messenger,
  protocolVersion: Revision,
  flags: number,
  onSent?: (exchange: Exchange) => void,
): Promise<Reply> =>
  client.request(
    'initialize',
    {
      protocolVersion,
      capabilities: clientCapabilities(client, protocolVersion),
      clientInfo: clientInfo(client.config),
    },
    { verbatim: true, flags, onSent },
  );

/** The versions that a reply names, if it is one that only a modern server gives. */
const versionsIn = ({ exchange, message }: Reply): unknown[] | undefined =>
  exchange.code === CODE.unsupportedVersion
    ? arrayAt(message, 'error', 'data', 'supported')
    : arrayAt(message, 'result', 'supportedVersions');

const refusal = ({ exchange, message }: Reply): ConnectionError =>
  new ConnectionError(describeHandshakeEnd(exchange, message));

async function finishLegacy(client: Messenger, reply: Reply, plan: HandshakePlan): Promise<HandshakeEnd> {
  const { exchange, message } = reply;
  if (exchange.state !== 'ok') {
    if (plan.maybeSse && SSE_STATUSES.includes(exchange.status ?? 0) && !versionsIn(reply)) return 'sse';
    throw refusal(reply);
  }
  if (!client.run.revision || isModern(client.run.revision)) {
    throw new ConnectionError(noCommonRevision(at(message, 'result', 'protocolVersion')));
  }
  await within(INITIALIZED_MS, client.notify('notifications/initialized').delivered);
  return 'ready';
}

const openLegacy = async (client: Messenger, revision: Revision, plan: HandshakePlan): Promise<HandshakeEnd> =>
  finishLegacy(client, await initialize(client, revision, plan.maybeSse ? FLAG.probe : 0), plan);

/** Goes on from a reply to the probe that names the server's versions. */
async function followOffer(client: Messenger, offered: unknown[], plan: HandshakePlan): Promise<HandshakeEnd> {
  const revision = newestOf(offered);
  if (!revision) throw new ConnectionError(noCommonRevision(offered));
  if (!isModern(revision)) return openLegacy(client, revision, { ...plan, maybeSse: false });
  const reply = await discover(client, revision, 0);
  if (client.run.state === 'ready') return 'ready';
  throw refusal(reply);
}

/**
 * No time limit can tell a slow starter from a server that ignores the probe. So after a silence `initialize` follows,
 * and the order of the replies decides: a server that answers it and not the probe has read both.
 */
async function detect(client: Messenger, plan: HandshakePlan): Promise<HandshakeEnd> {
  let probe: Exchange | undefined;
  let fence: Exchange | undefined;
  const probed = discover(client, LATEST_MODERN, FLAG.probe, (exchange) => (probe = exchange));
  let fenced: Promise<Reply> | undefined;
  while (!fenced && !(await within(PROBE_MS, probed))) {
    if (!client.waitsForUser) fenced = initialize(client, LATEST_LEGACY, FLAG.probe, (exchange) => (fence = exchange));
  }
  if (fenced) {
    const sent = performance.now();
    await Promise.race([probed, fenced]);
    const grace = Math.min(Math.max(performance.now() - sent, REORDER_MS.least), REORDER_MS.most);
    if (!(await within(grace, probed)) && probe)
      client.abandon(probe, 'No answer, so the server is taken for an older one.');
  }
  const reply = await probed;

  if (client.run.state === 'ready') {
    if (!fenced || !fence) return 'ready';
    // A stdio server of both eras takes `initialize` as the choice of the older one for the rest of its life.
    const answered = await within(PROBE_MS, fenced);
    if (!answered) client.abandon(fence, 'Not needed: the server answered server/discover.');
    const switched = fence.state === 'ok' && client.run.target.transport === 'stdio';
    return switched || hasExited(client) ? 'modern' : 'ready';
  }
  const offered = versionsIn(reply);
  if (offered && (!fenced || (await fenced).exchange.state !== 'ok')) return followOffer(client, offered, plan);
  const { code, loss, status } = reply.exchange;
  const isModernRefusal = code === CODE.headerMismatch || code === CODE.missingCapability;
  if (loss === 'unreachable' || isModernRefusal || status === 401) throw refusal(reply);

  // The server may also die just after it has refused the probe.
  const legacy = hasExited(client) ? undefined : await (fenced ?? initialize(client, LATEST_LEGACY, FLAG.probe));
  return legacy && !hasExited(client) ? finishLegacy(client, legacy, plan) : 'legacy';
}

/** Runs the handshake on a wire that is open. Throws a ConnectionError with the cause. */
export async function handshake(client: Messenger, plan: HandshakePlan): Promise<HandshakeEnd> {
  const pinned = client.config.revision;
  const era = pinned ? (isModern(pinned) ? 'modern' : 'legacy') : plan.era;
  if (era === undefined) return detect(client, plan);
  if (era === 'legacy') return openLegacy(client, pinned ?? LATEST_LEGACY, plan);
  let reply = await discover(client, pinned ?? LATEST_MODERN, FLAG.probe);
  if (client.run.state !== 'ready' && versionsIn(reply)?.includes(pinned ?? LATEST_MODERN)) {
    reply = await discover(client, pinned ?? LATEST_MODERN, 0);
  }
  if (client.run.state === 'ready') return 'ready';
  throw refusal(reply);
}
