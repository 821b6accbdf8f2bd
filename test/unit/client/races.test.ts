import { expect, test } from 'vitest';
import { fetchList } from '#core/client/lists.ts';
import { isRunning } from '#test/servers/processes.ts';
import { scripted } from '#test/servers/script.ts';
import { connect, prepare } from './connect.ts';

const THREE_PAGES = scripted((s) => {
  s.on['resources/list'] = ({ cursor = '1' }) => ({
    resources: [{ uri: `kb://${cursor}`, name: 'n' }],
    nextCursor: cursor === '3' ? undefined : String(Number(cursor) + 1),
  });
});
const WHOLE = { state: 'complete', entries: [{ uri: 'kb://1' }, { uri: 'kb://2' }, { uri: 'kb://3' }] };

test('a list that is fetched many times at once comes whole to each', async () => {
  const { connection } = await connect(THREE_PAGES);
  const listings = await Promise.all(Array.from({ length: 6 }, () => fetchList(connection, 'resources')));
  expect(listings).toMatchObject(Array(6).fill(WHOLE));
});

test('a list comes whole although its first page is asked for by hand meanwhile', async () => {
  const { connection } = await connect(THREE_PAGES);
  const [listing] = await Promise.all([fetchList(connection, 'resources'), connection.request('resources/list')]);
  expect(listing).toMatchObject(WHOLE);
});

test('closing at any moment of the start leaves no server', async () => {
  const pids: number[] = [];
  for (let turns = 0; turns < 24; turns++) {
    const { promise: starting, resolve } = Promise.withResolvers<void>();
    const environment = async () => {
      resolve();
      return process.env;
    };
    const onProcess = (pid: number) => void pids.push(pid);
    const { connection } = prepare(
      scripted(() => {}),
      { environment, onProcess },
    );
    const opening = connection.open().catch(() => {});
    await starting;
    for (let turn = 0; turn < turns; turn++) await undefined;
    await Promise.all([opening, connection.close()]);
    if (pids.length > 3) break;
  }
  expect(pids).not.toEqual([]);
  expect(pids.filter(isRunning)).toEqual([]);
});

test('a request whose id is an object with a repeated key is answered', async () => {
  const { until } = await connect(
    scripted((s) => {
      s.on['notifications/initialized'] = () => s.write('{"jsonrpc":"2.0","id":{"a":1,"a":2},"method":"ping"}\n');
    }),
  );
  const { message } = await until(({ kind, frame }) => kind === 'result' && frame.direction === 'out');
  expect(message?.id).toEqual({ a: 2 });
});

test('closing again adds nothing to the trace', async () => {
  const { connection, events } = await connect(scripted(() => {}));
  await Promise.all([connection.close(), connection.close()]);
  await connection.close();
  expect(events('close')).toHaveLength(1);
});
