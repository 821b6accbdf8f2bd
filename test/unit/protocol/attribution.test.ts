import { expect, test } from 'vitest';
import { describeRow } from '#core/analysis/rows/describe-row.ts';
import { draftScenario } from '#core/jobs/scenario/record/draft.ts';
import { Session } from '#core/session/session.ts';
import { matching } from '../filter/rows.ts';
import { Traffic } from '../filter/traffic.ts';

function started() {
  const traffic = new Traffic();
  const { findings } = new Session(traffic.trace, { least: 'error' });
  const rules = () => {
    findings.settle();
    return findings.list().map(({ rule }) => rule);
  };
  return { traffic: traffic.handshake(), model: traffic.trace.model, rules };
}
const parseError = (traffic) => traffic.send('in', { id: null, error: { code: -32700, message: 'Parse error' } });

test('overlapping rounds of one tool are told apart by their state, or else by their arguments', () => {
  for (const hasState of [true, false]) {
    const { traffic, model } = started();
    const call = (id, n, more = {}) =>
      traffic.request(id, 'tools/call', { name: 'book', arguments: { n: hasState ? 0 : n }, ...more });
    const stateOf = (n) => (hasState ? { requestState: `state ${n}` } : {});
    const first = [1, 2].map((n) => call(n, n));
    for (const n of [1, 2])
      traffic.result(n, {
        resultType: 'input_required',
        inputRequests: { who: { method: 'roots/list' } },
        ...stateOf(n),
      });
    const second = [1, 2].map((n) => call(10 + n, n, { inputResponses: { who: { roots: [] } }, ...stateOf(n) }));
    expect(second.map((frame) => model.exchangeOf(frame).continues?.request)).toEqual(first);
  }
});

test('malformed text is paired with its parse error, also after a request whose id is null', () => {
  const { traffic, model, rules } = started();
  const pairs = [
    [
      traffic.send('out', { id: null, method: 'ping' }),
      traffic.send('in', { id: null, error: { code: -32600, message: 'No id' } }),
    ],
  ];
  for (const text of ['{"jsonrpc":', 'hello']) pairs.push([traffic.raw('out', 'stdio', text), parseError(traffic)]);
  expect(pairs.map(([sent]) => [sent, model.exchangeOf(sent)?.response])).toEqual(pairs);
  expect(rules()).toEqual([]);
});

test('a failure inside a batch shows in its row, and is:error finds it', async () => {
  const { traffic } = started();
  const batch = (direction, parts) =>
    traffic.raw(direction, 'stdio', JSON.stringify(parts.map((part) => ({ jsonrpc: '2.0', ...part }))));
  const sent = batch('out', [
    { id: 1, method: 'ping' },
    { id: 2, method: 'resources/read', params: { uri: 'kb://a' } },
  ]);
  const reply = batch('in', [
    { id: 1, result: {} },
    { id: 2, error: { code: -32002, message: 'Not found' } },
  ]);
  expect(await matching(traffic.trace, 'is:error', 'paired')).toContain(sent);
  expect(await matching(traffic.trace, 'is:error', 'messages')).toEqual([sent, reply]);
  for (const filter of ['method:read', 'uri:kb://a', 'method:ping', 'id:1'])
    expect(await matching(traffic.trace, filter, 'paired')).toEqual([sent]);
  await expect(
    draftScenario({ trace: traffic.trace, environment: {}, frames: [sent], name: 'a', path: 'a.yaml' }),
  ).rejects.toThrow('A batch is left out');
  expect(describeRow({ trace: traffic.trace }, sent, 'paired')).toMatchObject({
    tone: 'error',
    status: expect.stringContaining('-32002'),
  });
});

test('List and Sequence show the same exchanges, and Sequence shows both arrows of each', async () => {
  const { traffic, model } = started();
  for (let round = 1; round <= 5; round++) traffic.round(round);
  for (const filter of ['is:error gone', 'Ticket', 'reindex Done', 'method:resources/read -is:error']) {
    const listed = await matching(traffic.trace, filter, 'paired');
    expect(listed, filter).toHaveLength(5);
    const both = listed.flatMap((frame) => [frame, model.exchangeOf(frame).response]).sort((a, b) => a - b);
    expect(await matching(traffic.trace, filter, 'messages'), filter).toEqual(both);
  }
});
