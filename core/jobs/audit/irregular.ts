import { numberAt } from '#core/base/json/value.ts';
import { ConnectionError } from '#core/client/reply.ts';
import { CODE } from '#core/protocol/error-codes.ts';
import type { Exchange } from '#core/protocol/exchange.ts';
import { UNJUDGED } from '#core/protocol/frame.ts';
import { type AuditCheck, invented } from './check.ts';
import { answered, isBlocked, isSilent, Unchecked } from './probe-result.ts';
import type { Prober } from './prober.ts';

/** How long after the next request's reply a server that answers out of order may still react. */
const REORDER_MS = 200;

interface Reaction {
  /** The frame that was sent. */
  frame: number;
  error?: { code: number | undefined; frame: number };
  status?: number;
  /** The next request went unanswered. */
  stopped: boolean;
}

/** Sends `text`, which expects no reply, and then a request whose reply shows that the server has read both. */
async function provoke(prober: Prober, text: string): Promise<Reaction> {
  const { connection, trace, control } = prober;
  const sent = connection.sendRaw(Buffer.from(text), { flags: UNJUDGED });
  const reaction: Reaction = { frame: sent.frame, stopped: false };
  const stopObserving = trace.model.observe(({ frame, kind, exchange, message, head, stream, index }) => {
    if (frame.direction !== 'in' || (exchange && exchange.request !== reaction.frame) || stream?.aside) return;
    if (kind === 'error') reaction.error ??= { code: numberAt(message, 'error', 'code'), frame: index };
    else if (head) reaction.status ??= head.status;
  });
  try {
    if (prober.transport !== 'stdio') await trace.until(() => reaction.status, prober.probeMs);
    if (isBlocked(reaction.status)) throw new Unchecked(`it got HTTP ${reaction.status}`);
    const next = await prober.probe(control, undefined, { flags: UNJUDGED });
    // An error without an id may have been paired with this request, if it was the only one under way.
    reaction.stopped = isSilent(next) && next.exchange.response < 0;
    if (!reaction.stopped) await trace.until(() => reaction.error, REORDER_MS);
  } catch (error) {
    if (!(error instanceof ConnectionError)) throw error;
    reaction.stopped = true;
  } finally {
    stopObserving();
  }
  return reaction;
}

const stoppedBy = ({ connection }: Prober): string =>
  connection.run.exited ? 'the server exited' : 'the server answered nothing more';

const malformed = (name: string, text: string, code: number): AuditCheck => ({
  name,
  rules: ['jsonrpc/malformed-input'],
  async run(prober) {
    const reaction = await provoke(prober, text);
    const { error, status = 0, stopped } = reaction;
    const report = (message: string): void =>
      prober.report('jsonrpc/malformed-input', error ?? reaction, message, { cause: String(code) });
    const got = error ? `error ${error.code}` : status ? `HTTP ${status}` : 'no reply';
    if (stopped) report(`After the input ${text} ${stoppedBy(prober)}.`);
    else if (error?.code !== code && !(status >= 400 && status < 500))
      report(`The input ${text} got ${got}, and not error ${code}.`);
  },
});

export const malformedInput: AuditCheck[] = [
  malformed('Input that is not JSON', '{"jsonrpc":', CODE.parseError),
  malformed('JSON that is no request', '{"jsonrpc":"2.0","method":1}', CODE.invalidRequest),
];

export const strayCancellation: AuditCheck = {
  name: 'Cancelling an unknown request',
  rules: ['cancellation/invalid-not-ignored'],
  async run(prober) {
    if (prober.modern && prober.transport !== 'stdio') throw new Unchecked('this transport has no such message');
    const params = { requestId: invented('request') };
    const text = JSON.stringify({ jsonrpc: '2.0', method: 'notifications/cancelled', params });
    const reaction = await provoke(prober, text);
    const { error, stopped } = reaction;
    const outcome = stopped ? stoppedBy(prober) : error && `the server sent error ${error.code}`;
    const message = `After the cancellation of an unknown request ${outcome}.`;
    if (outcome) prober.report('cancellation/invalid-not-ignored', error ?? reaction, message);
  },
};

export const batch: AuditCheck = {
  name: 'A batch',
  rules: ['jsonrpc/batch-refused'],
  async run(prober) {
    const { connection, trace } = prober;
    if (!answered(await prober.probe('ping', undefined, { flags: UNJUDGED })).hasResult)
      throw new Unchecked('it needs a ping that works');
    const pings = [connection.nextId(), connection.nextId()].map((id) => ({ jsonrpc: '2.0', id, method: 'ping' }));
    const sent = connection.sendRaw(Buffer.from(JSON.stringify(pings)), { flags: UNJUDGED, timeoutMs: 0 });
    const exchanges = pings.map(({ id }) => trace.model.pairing.withId(id) as Exchange);
    await trace.until(() => exchanges.every(({ state }) => state !== 'pending'), prober.probeMs);
    if (isBlocked(exchanges[0]?.status)) throw new Unchecked(`it got HTTP ${exchanges[0]?.status}`);
    const served = exchanges.filter(({ state }) => state === 'ok').length;
    const message = `A batch of two pings got ${served === 0 ? 'no' : 'only one'} result.`;
    if (served < pings.length) prober.report('jsonrpc/batch-refused', sent, message);
  },
};
