import { arrayAt, stringAt } from '#core/base/json/value.ts';
import { CODE } from '#core/protocol/error-codes.ts';
import { UNJUDGED } from '#core/protocol/frame.ts';
import { META } from '#core/protocol/revisions.ts';
import { type AuditCheck, INVENTED_VERSION } from './check.ts';
import { supportedVersions } from './connect.ts';
import { answered, got, type ProbeResult } from './probe-result.ts';
import type { Prober } from './prober.ts';

const expectBadRequest = (prober: Prober, answer: ProbeResult, what: string): void =>
  prober.expectStatus(answer, 400, 'http/modern-error-status', what, String(answer.code));

export const unknownVersion: AuditCheck = {
  name: 'An unknown version',
  rules: ['discover/unsupported-version', 'discover/versions-inconsistent'],
  async run(prober) {
    const { connection, revision, first } = prober;
    const answer = await prober.vary({ meta: { [META.protocolVersion]: INVENTED_VERSION } });
    if (supportedVersions(connection, first)?.includes(revision) === false) {
      const message = `The server serves ${revision}, which supportedVersions leaves out.`;
      prober.report('discover/versions-inconsistent', { frame: first.greetingFrame as number }, message);
    }
    const what = `A later request in the invented version ${INVENTED_VERSION}`;
    if (!prober.expectCode(answer, CODE.unsupportedVersion, 'discover/unsupported-version', what)) return;
    const lacking = [
      !arrayAt(answer.message?.error, 'data', 'supported') && 'data.supported',
      stringAt(answer.message?.error, 'data', 'requested') === undefined && 'data.requested',
    ].filter(Boolean);
    if (lacking.length > 0)
      prober.report('discover/unsupported-version', answer, `Error -32022 lacks ${lacking.join(' and ')}.`);
    expectBadRequest(prober, answer, what);
  },
};

export const noClientInfo: AuditCheck = {
  name: 'A request without clientInfo',
  rules: ['discover/client-info-demanded'],
  async run(prober) {
    const answer = answered(await prober.vary({ meta: { [META.clientInfo]: undefined } }));
    if (!answer.hasResult && (await prober.vary({})).hasResult)
      prober.reportReply('discover/client-info-demanded', answer, `Without clientInfo, ${prober.control}`);
  },
};

export const noCapabilities: AuditCheck = {
  name: 'A request without clientCapabilities',
  rules: ['discover/missing-meta-accepted'],
  async run(prober) {
    const answer = await prober.vary({ meta: { [META.clientCapabilities]: undefined } });
    const what = 'A request without clientCapabilities';
    if (prober.expectCode(answer, CODE.invalidParams, 'discover/missing-meta-accepted', what))
      expectBadRequest(prober, answer, what);
  },
};

export const noDiscovery: AuditCheck = {
  name: 'A request before server/discover',
  rules: ['discover/needs-prior-request'],
  connects: true,
  async run(prober) {
    const { control, revision } = prober;
    await prober.reopen({ manual: true });
    const send = (method: string): Promise<ProbeResult> => prober.ask(method, undefined, { flags: UNJUDGED, revision });
    const unprepared = answered(await send(control));
    if (unprepared.hasResult) return;
    await send('server/discover');
    const message = `As the first request, ${control} got ${got(unprepared)}. After server/discover it works.`;
    if ((await send(control)).hasResult) prober.report('discover/needs-prior-request', unprepared, message);
  },
};
