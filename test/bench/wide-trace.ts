import { linkSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { formatCount } from '#core/base/display.ts';
import { Traffic } from '#test/unit/filter/traffic.ts';
import { scratchFolder, wall } from './measure.ts';
import { openSonde, pane, sondeCommand } from './sonde.ts';
import { rest, timedIn, workload } from './wide-row.ts';

// Of Traffic: the frames of a round, and the paired rows of a round and of the handshake.
const ROUND_FRAMES = 11;
const ROUND_ROWS = 7;
const HANDSHAKE_ROWS = 5;

const size: [number, string] = [100_000, 'frames'];

/** Writes whole pairs of rounds, of which one is slow, and gives the number of rounds and of frames. */
function writeTrace(path: string, frames: number, seed: number) {
  const rounds = 2 * Math.ceil(frames / ROUND_FRAMES / 2);
  const traffic = new Traffic(path).handshake();
  for (let round = 1; round <= rounds; round++) traffic.round(round + seed);
  traffic.trace.close();
  return { rounds, length: traffic.trace.length };
}

export const longTrace = workload({
  id: 'trace',
  rows: {
    open: { title: 'reopen a trace', size },
    field: { title: 'filter by fields', size },
    text: { title: 'filter by text', size, against: '`grep -c`', within: 3 },
    timeline: { title: 'timeline view', size },
    sequence: { title: 'sequence view', size },
    methods: { title: 'methods view', size },
    json: { title: '`sonde trace --json`', size },
    print: { title: '`sonde trace`', size },
  },
  async measure({ open: frames }, seed) {
    using folder = scratchFolder();
    const path = join(folder.path, 'long.sonde');
    const { rounds, length } = writeTrace(path, frames, seed);
    const json = { value: await sondeCommand(`{"frame":${length - 1},`, ['trace', path, '--json']) };
    const print = { value: await sondeCommand(`\n${length - 1} `, ['trace', path]) };
    const text = `shard ${seed + Math.floor(rounds / 19)}`;
    const grep = await wall('grep', ['-c', text, path]);

    await using app = await openSonde();
    const { ui } = app;
    const timed = timedIn(app);
    // The count stands between the pane's title and its first button. The status line goes when filtering is done.
    const listed = (rows: number) =>
      ui.see(`${pane('Trace')}:not(:has(.trace-list-status)) > header`, `Trace${formatCount(rows)}List`);
    const filter = (query: string, rows: number) =>
      timed(async () => {
        await ui.type(pane('Trace', '.trace-filter input'), query, true);
        return listed(rows);
      });
    const view = (name: string, drawn: string, expected: string) =>
      timed(async () => {
        await ui.click(pane('Trace', 'header button'), name, true);
        return ui.see(`${pane('Trace')}:not(:has(.trace-list-status)) ${drawn}`, expected);
      });
    const allRows = HANDSHAKE_ROWS + rounds * ROUND_ROWS;

    mkdirSync(join(app.home, 'traces'), { recursive: true });
    linkSync(path, join(app.home, 'traces', 'long.sonde'));
    await rest();
    const open = await timed(async () => {
      await ui.click('.home button[title$="long.sonde"]', '', true);
      return listed(allRows);
    });
    const field = await filter('method:tools/call ms>100', rounds / 2);
    const found = await filter(`"${text}"`, Number(grep.tail));
    await filter('', allRows);
    return {
      open,
      field,
      text: { ...found, reference: grep.ms },
      timeline: await view('Timeline', '.fill:has(> .trace-overview path):has(.trace-bar)', ''),
      sequence: await view('Sequence', '.virtual-row:has(.trace-lane)', String(length - 1)),
      methods: await view('Methods', '.virtual-row', `resources/read${formatCount(2 * rounds)}`),
      json,
      print,
    };
  },
});
