import { BlockList, isIPv6 } from 'node:net';
import { quote } from '#core/analysis/rules/wording.ts';
import { openServerStream } from '#core/client/subscriptions.ts';
import { CODE } from '#core/protocol/error-codes.ts';
import { UNJUDGED } from '#core/protocol/frame.ts';
import { type HttpHead, isEventStream, isSuccess, mediaTypeOf } from '#core/protocol/http-head.ts';
import { type AuditCheck, INVENTED_VERSION, invented } from './check.ts';
import { answered, gotOverHttp, isBlocked, type ProbeResult, Unchecked } from './probe-result.ts';
import type { Prober } from './prober.ts';

/** Some servers send no head on a GET stream before its first event, so it is not waited for long. */
const HEAD_MS = 1000;
const FOREIGN_ORIGIN = 'https://sonde-audit.invalid';
const PRIVATE_NETWORKS = '127.0.0.0/8 10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 0.0.0.0/32 ::1/128 fc00::/7 fe80::/10';

export function isPrivateHost(hostname: string): boolean {
  const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIPv6(address) ? 'ipv6' : 'ipv4');
  const networks = new BlockList();
  for (const network of PRIVATE_NETWORKS.split(' ')) {
    const [address, bits] = network.split('/') as [string, string];
    networks.addSubnet(address, Number(bits), familyOf(address));
  }
  const host = hostname.replace(/^\[|\]$/g, '');
  return /(^|\.)localhost$/.test(host) || networks.check(host, familyOf(host));
}

export async function headOfGet(prober: Prober): Promise<HttpHead & { frame: number }> {
  const { connection, modern } = prober;
  if (modern) void connection.streamable?.listen({ resume: false });
  else await openServerStream(connection);
  await prober.trace.until(() => prober.responseTo('GET'), modern ? prober.probeMs : HEAD_MS);
  if (modern) connection.streamable?.stopListening();
  const head = prober.responseTo('GET');
  if (!head) throw new Unchecked('the GET has had no response head; some servers send it with their first event');
  return head;
}

export const getStream: AuditCheck = {
  name: 'The GET stream',
  rules: ['http/get-status'],
  async run(prober) {
    const head = await headOfGet(prober);
    const { status } = head;
    if (isBlocked(status)) throw new Unchecked(`the GET got HTTP ${status}`);
    if (status === 405) return 'not offered';
    if (isSuccess(status) && isEventStream(head)) return 'open';
    const type = isSuccess(status) ? ` with the content type ${quote(mediaTypeOf(head))}` : '';
    prober.report('http/get-status', head, `A GET got HTTP ${status}${type}, and neither an event stream nor 405.`);
  },
};

export const foreignOrigin: AuditCheck = {
  name: 'A foreign Origin',
  rules: ['http/origin-unchecked', 'http/origin-status'],
  async run(prober) {
    const answer = await prober.vary({ headers: { Origin: FOREIGN_ORIGIN } });
    if (answer.exchange.status === 403) return 'HTTP 403';
    const what = `A request from the origin ${FOREIGN_ORIGIN}`;
    if (answered(answer).hasResult) {
      const { url = '' } = prober.first.target;
      // A public server may admit every origin on purpose.
      const level = URL.canParse(url) && isPrivateHost(new URL(url).hostname) ? undefined : 'hint';
      prober.report('http/origin-unchecked', answer, `${what} was served.`, { level });
    } else prober.expectStatus(answer, 403, 'http/origin-status', what);
  },
};

export const badVersionHeader: AuditCheck = {
  name: 'A bad version header',
  rules: ['http/bad-version-header'],
  async run(prober) {
    const answer = await prober.vary({ headers: { 'MCP-Protocol-Version': INVENTED_VERSION } });
    prober.expectStatus(answer, 400, 'http/bad-version-header', `MCP-Protocol-Version: ${INVENTED_VERSION}`);
  },
};

/** Whether two session ids are equal, or differ only in a last number that rises by at most 1,000. */
export function followsFrom(earlier: string, later: string): boolean {
  const [a, b] = [earlier, later].map((id) => /^(.*\D|)(\d{1,30})(\D*)$/.exec(id.slice(-200)));
  if (earlier === later) return true;
  if (!a || !b || a[1] !== b[1] || a[3] !== b[3]) return false;
  const step = BigInt(b[2] as string) - BigInt(a[2] as string);
  return step > 0 && step <= 1000;
}

export const sessions: AuditCheck = {
  name: 'Sessions',
  rules: ['http/session-missing-status', 'http/session-ended-status', 'http/session-id-weak'],
  async run(prober) {
    const { connection } = prober;
    const first = connection.run.sessionId;
    if (first === undefined) throw new Unchecked('the server keeps none');
    const without = await prober.vary({ headers: { 'Mcp-Session-Id': null } });
    if (!without.hasResult)
      prober.expectStatus(without, 400, 'http/session-missing-status', 'A request without the session id');

    await prober.reopen();
    const second = connection.run.sessionId ?? '';
    const ended = isSuccess(prober.responseTo('DELETE')?.status) && second !== first;
    if (ended) {
      const stale = await prober.vary({ headers: { 'Mcp-Session-Id': first } });
      prober.expectStatus(stale, 404, 'http/session-ended-status', 'A request in a session that DELETE had ended');
    }
    if (followsFrom(first, second)) {
      await prober.reopen();
      const { sessionId = '', greetingFrame = 0 } = connection.run;
      const message = `The ids of three sessions ${first === second ? 'are the same' : 'count upward'}.`;
      if (followsFrom(second, sessionId)) prober.report('http/session-id-weak', { frame: greetingFrame }, message);
    }
    return ended ? undefined : 'DELETE did not end one, so an ended session was not tried';
  },
};

const readWithName = (prober: Prober, name: string | null): Promise<ProbeResult> =>
  prober.probe('resources/read', { uri: prober.readable }, { flags: UNJUDGED, headers: { 'Mcp-Name': name } });

export const headerSpellings: AuditCheck = {
  name: 'Other spellings of the headers',
  rules: ['http/header-name-case', 'http/encoded-name-refused'],
  async run(prober) {
    const { revision, control, readable } = prober;
    for (const [letterCase, headers] of [
      ['lower', { 'mcp-protocol-version': revision, 'mcp-method': control }],
      ['upper', { 'MCP-PROTOCOL-VERSION': revision, 'MCP-METHOD': control }],
    ] as const) {
      const answer = answered(await prober.vary({ headers }));
      const message = `With header names in ${letterCase} case, ${control} got ${gotOverHttp(answer)}.`;
      if (!answer.hasResult && (await prober.vary({})).hasResult)
        prober.report('http/header-name-case', answer, message);
    }
    if (readable === undefined) return 'letter case only, as no resource can be read';
    const answer = answered(await readWithName(prober, `=?base64?${Buffer.from(readable).toString('base64')}?=`));
    if (answer.code === CODE.headerMismatch)
      prober.reportReply('http/encoded-name-refused', answer, 'A read with a Base64 Mcp-Name');
    return 'letter case and Base64';
  },
};

export const wrongHeaders: AuditCheck = {
  name: 'Wrong and missing headers',
  rules: ['http/header-mismatch-accepted', 'http/header-missing-accepted'],
  async run(prober) {
    const judge = (header: string, fault: 'mismatch' | 'missing', answer: ProbeResult): void => {
      const { status, code } = answered(answer).exchange;
      // An unknown version in the header is grounds enough for -32022.
      const fits = code === CODE.headerMismatch || (code === CODE.unsupportedVersion && header.endsWith('Version'));
      // An intermediary may refuse it without a JSON-RPC error.
      if (status === 400 && (fits || answer.exchange.response < 0)) return;
      const what = fault === 'missing' ? `without ${header}` : `whose ${header} contradicts the body`;
      const message = `A request ${what} got ${gotOverHttp(answer)}, and not 400 with -32020.`;
      prober.report(`http/header-${fault}-accepted`, answer, message, { cause: header });
    };
    const version = 'MCP-Protocol-Version';
    judge(version, 'mismatch', await prober.vary({ headers: { [version]: INVENTED_VERSION } }));
    judge('Mcp-Method', 'mismatch', await prober.vary({ headers: { 'Mcp-Method': 'server/discover' } }));
    judge('Mcp-Method', 'missing', await prober.vary({ headers: { 'Mcp-Method': null } }));
    if (prober.readable === undefined) return 'but for Mcp-Name, as no resource can be read';
    judge('Mcp-Name', 'mismatch', await readWithName(prober, invented('name')));
    judge('Mcp-Name', 'missing', await readWithName(prober, null));
  },
};
