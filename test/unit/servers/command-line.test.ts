import fc from 'fast-check';
import { expect, test } from 'vitest';
import { joinCommandLine, splitCommandLine } from '#core/base/command-line.ts';
import { runs } from '../runs.ts';

test.each([
  ['  npx -y   pkg ', ['npx', '-y', 'pkg']],
  [`node "a b" 'c d' "" --name="x y"`, ['node', 'a b', 'c d', '', '--name=x y']],
  [
    String.raw`C:\tools\srv.exe C:\data\ "C:\My Files\" \\host\share`,
    ['C:\\tools\\srv.exe', 'C:\\data\\', 'C:\\My Files\\', '\\\\host\\share'],
  ],
  [String.raw`node /my\ files/s.js "{\"a\":1}"`, ['node', '/my files/s.js', '{"a":1}']],
  ['docker run \\\n  -i ^\r\n  image', ['docker', 'run', '-i', 'image']],
  ['echo $HOME *.js', ['echo', '$HOME', '*.js']],
  ['', []],
])('splits %j', (line, argv) => expect(splitCommandLine(line)).toEqual(argv));

test('an open quote is an error with its column', () => {
  expect(() => splitCommandLine('node "server.js')).toThrow('The " at column 6 is never closed.');
});

test('a joined line splits back to the same arguments', () => {
  const argument = fc.string({ unit: fc.constantFrom(...'aC:. \\"\'$^`=\n\té') });
  fc.assert(
    fc.property(fc.array(argument), (argv) => void expect(splitCommandLine(joinCommandLine(argv))).toEqual(argv)),
    runs(2000),
  );
});
