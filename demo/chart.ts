import { Canvas, type Colour, type Point } from './canvas.ts';
import { type Team, VOLUME } from './tickets.ts';

const BLUE: Colour = [96, 150, 240];
const ORANGE: Colour = [232, 122, 24];
const GRID: Colour = [226, 230, 236];
const INK: Colour = [84, 94, 110];
const WHITE: Colour = [255, 255, 255];

const PLOT = { left: 52, right: 616, bottom: 322, pixelsPerTicket: 8.6 };

/** Each glyph is one pen stroke through "xy" points on a grid 4 wide and 6 high. */
const GLYPHS: Record<string, string> = {
  0: '10 30 41 45 36 16 05 01 10',
  1: '11 20 26',
  2: '01 10 30 41 42 06 46',
  3: '01 10 30 41 42 33 23 33 44 45 36 16 05',
  4: '36 30 04 44',
  5: '40 00 03 12 32 43 45 36 16 05',
  6: '30 10 01 05 16 36 45 44 33 03',
  7: '00 40 16',
  8: '13 02 01 10 30 41 42 33 13 04 05 16 36 45 44 33',
  9: '16 36 45 41 30 10 01 02 13 43',
  D: '00 30 41 45 36 06 00',
  E: '40 00 03 33 03 06 46',
  L: '00 06 46',
  N: '06 00 46 40',
  O: '10 30 41 45 36 16 05 01 10',
  P: '06 00 30 41 42 33 03',
  S: '41 30 10 01 02 13 33 44 45 36 16 05',
  V: '00 26 40',
};
const GLYPH_ADVANCE = 9;

function label(canvas: Canvas, text: string, [centreX, centreY]: Point): void {
  [...text].forEach((character, index) => {
    const left = centreX + (index - text.length / 2) * GLYPH_ADVANCE + 1.5;
    const points = (GLYPHS[character] ?? '')
      .split(' ')
      .map(([x, y]): Point => [left + Number(x) * 1.5, centreY + (Number(y) - 3) * 1.7]);
    canvas.stroke(points, 0.65, INK);
  });
}

function marker(canvas: Canvas, point: Point): void {
  canvas.stroke([point], 4.5, ORANGE);
  canvas.stroke([point], 2.2, WHITE);
}

/** A PNG of the tickets that a team opened (bars) and solved (line) on each of the last 14 days. */
export function volumeChart(team: Team): Buffer {
  const { opened, solved } = VOLUME[team];
  const canvas = new Canvas(640, 360);
  const xOf = (day: number): number => Math.round(PLOT.left + ((day + 0.5) * (PLOT.right - PLOT.left)) / opened.length);
  const yOf = (count: number): number => Math.round(PLOT.bottom - count * PLOT.pixelsPerTicket);

  for (const count of [0, 10, 20, 30]) {
    canvas.stroke(
      [
        [PLOT.left, yOf(count)],
        [PLOT.right, yOf(count)],
      ],
      0.5,
      GRID,
    );
    label(canvas, String(count), [PLOT.left - 22, yOf(count)]);
  }
  opened.forEach((count, day) => {
    canvas.stroke(
      [
        [xOf(day), yOf(count) + 11],
        [xOf(day), PLOT.bottom],
      ],
      11,
      BLUE,
      PLOT.bottom,
    );
    label(canvas, String(day + 1), [xOf(day), PLOT.bottom + 18]);
  });
  const line = solved.map((count, day): Point => [xOf(day), yOf(count)]);
  canvas.stroke(line, 1.3, ORANGE);
  for (const point of line) marker(canvas, point);

  canvas.stroke([[60, 30]], 5.5, BLUE);
  label(canvas, 'OPENED', [100, 30]);
  marker(canvas, [156, 30]);
  label(canvas, 'SOLVED', [195, 30]);
  return canvas.toPng();
}
