import { LATEST_LEGACY, LATEST_MODERN } from '#core/protocol/revisions.ts';
import { type Rule, ruleGroup } from '../check.ts';

export const lifecycleProbeRules: Rule[] = [
  {
    id: 'jsonrpc/unknown-method-code',
    level: 'error',
    probe: 'always',
    summary: 'An invented method gets anything but error -32601.',
    fix: 'Answer every request that has no handler with error -32601.',
    spec: 'basic#error-responses',
  },
  {
    id: 'jsonrpc/batch-refused',
    level: 'error',
    since: '2025-03-26',
    until: '2025-03-26',
    probe: 'thorough',
    summary: 'A batch of two pings does not get both answers.',
    fix: 'Accept JSON arrays of messages, or stop agreeing to 2025-03-26, the only revision that has them.',
    spec: 'basic#batching',
  },
  {
    id: 'jsonrpc/malformed-input',
    level: 'hint',
    probe: 'thorough',
    summary:
      'Text that is not JSON does not get -32700, JSON that is no request does not get -32600, or either stops the server. Over HTTP, a 4xx status is enough.',
    fix: 'Answer with the error and a null id, and go on reading.',
    spec: 'basic#error-responses',
  },
  {
    id: 'cancellation/invalid-not-ignored',
    level: 'warning',
    probe: 'thorough',
    summary: 'Cancelling an unknown request gets an error, or stops the server.',
    fix: 'Ignore a cancellation that names no request under way.',
    spec: 'basic/patterns/cancellation#error-handling',
  },
  {
    id: 'lifecycle/died-on-request',
    level: 'error',
    probe: 'always',
    summary: 'The server exits or goes away during a well-formed request.',
    fix: 'Catch the exception and answer with an error. The server output says where it broke.',
    spec: 'basic#responses',
  },
  {
    id: 'lifecycle/request-unserved',
    level: 'error',
    probe: 'always',
    summary:
      'A well-formed request gets no reply. It is a warning for a probe, which waits only briefly, and for a declared subscription or completion that gets an error.',
    fix: 'Answer every request, and declare only what works. If the server is only slow, raise the timeout.',
    spec: 'basic#responses',
  },
  {
    id: 'lifecycle/ping-failed',
    level: 'error',
    until: LATEST_LEGACY,
    probe: 'always',
    summary: '`ping` gets an error, no reply, or a result that is not empty.',
    fix: 'Answer ping with an empty result: {}.',
    spec: 'basic/utilities/ping#behavior-requirements',
  },
  {
    id: 'lifecycle/dies-on-discover',
    level: 'hint',
    until: LATEST_LEGACY,
    over: ['stdio'],
    probe: 'always',
    summary:
      'The process exits when `server/discover` comes before `initialize`. It is seen only when the revision is detected.',
    fix: 'Answer with error -32601 and go on reading. Clients that speak 2026-07-28 open this way.',
    spec: '2026-07-28/basic/transports/stdio#backward-compatibility',
  },
];

const negotiation = {
  until: LATEST_LEGACY,
  probe: 'thorough',
  spec: 'basic/lifecycle#version-negotiation',
} satisfies Partial<Rule>;

export const versionProbeRules = ruleGroup(negotiation, [
  {
    id: 'lifecycle/version-echoed',
    level: 'error',
    summary: 'Offered an invented version, the server agrees to it.',
    fix: 'Echo the version only if the server speaks it, and otherwise answer with the newest that it does.',
  },
  {
    id: 'lifecycle/version-not-kept',
    level: 'error',
    summary: 'The server proposes a version, and answers with another when it is offered that one.',
    fix: 'When the server speaks the version that is offered, answer with that version.',
  },
  {
    id: 'lifecycle/version-refused',
    level: 'hint',
    summary: 'An offer of an unknown version gets an error instead of a counter-offer.',
    fix: 'Answer with the newest version that the server speaks, so that newer clients can still connect.',
  },
  {
    id: 'lifecycle/counter-offer-not-latest',
    level: 'warning',
    summary: 'The counter-offer is older than a version that the server has agreed to.',
    fix: 'Answer an unknown version with the newest that the server speaks.',
  },
]);

export const discoverProbeRules = ruleGroup({ since: LATEST_MODERN }, [
  {
    id: 'discover/unimplemented',
    level: 'error',
    probe: 'always',
    summary:
      'The server serves requests of 2026-07-28, but answers `server/discover` with -32601. It is seen only when that keeps Sonde from connecting.',
    fix: 'Implement server/discover. Clients take a server without it for an older one.',
    spec: 'server/discover',
  },
  {
    id: 'discover/versions-inconsistent',
    level: 'hint',
    probe: 'always',
    summary: '`supportedVersions` leaves out the version that is being served.',
    fix: 'List every version that the server accepts.',
    spec: 'server/discover#discoverresult',
  },
  {
    id: 'discover/unsupported-version',
    level: 'error',
    probe: 'always',
    summary: 'An invented version in `_meta` does not give -32022 with `data.supported` and `data.requested`.',
    fix: 'Refuse it with error -32022, and name the versions in data.supported and data.requested.',
    spec: 'basic/versioning#protocol-version-negotiation',
  },
  {
    id: 'discover/client-info-demanded',
    level: 'error',
    probe: 'always',
    summary: 'A request is refused only because the optional `clientInfo` is absent.',
    fix: 'Serve requests without io.modelcontextprotocol/clientInfo.',
    spec: 'basic#_meta',
  },
  {
    id: 'discover/undeclared-method-code',
    level: 'hint',
    probe: 'always',
    summary: 'A method of an undeclared capability fails with a code other than -32601.',
    fix: 'Answer with error -32601.',
    spec: 'schema#methodnotfounderror',
  },
  {
    id: 'discover/missing-meta-accepted',
    level: 'error',
    probe: 'thorough',
    summary: 'A request without `clientCapabilities` in `_meta` is not refused with -32602.',
    fix: 'Refuse a request that lacks a required _meta entry with error -32602.',
    spec: 'basic#_meta',
  },
  {
    id: 'discover/needs-prior-request',
    level: 'error',
    probe: 'thorough',
    summary: 'A list fails on a new connection, and works once `server/discover` has been called.',
    fix: "Take the version and capabilities from each request's own _meta.",
    spec: 'basic#statelessness',
  },
  {
    id: 'discover/initialize-error-unhelpful',
    level: 'warning',
    probe: 'thorough',
    summary: 'A server that speaks only 2026-07-28 refuses `initialize` without naming its versions.',
    fix: 'Name the supported versions in the error. It is all that an older client can show its user.',
    spec: 'basic/versioning#backward-compatibility-with-initialization-based-versions',
  },
]);
