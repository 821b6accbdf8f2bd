import { globSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const WANTED = 25;

const USUAL_HOMES = [
  '/usr/lib/jvm/*',
  '/Library/Java/JavaVirtualMachines/*/Contents/Home',
  '/opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home',
  'C:/Program Files/{Java,Eclipse Adoptium,Microsoft}/*',
];
const USER_HOMES = ['.sdkman/candidates/java/*', '.jdks/*', 'Library/Java/JavaVirtualMachines/*/Contents/Home'];

/** The first JDK 25 or later in `JAVA_HOME` or where installers put one. */
export function findJdk(): string {
  const homes = [
    ...(process.env.JAVA_HOME ? [process.env.JAVA_HOME] : []),
    ...globSync(USUAL_HOMES),
    ...globSync(USER_HOMES, { cwd: homedir() }).map((home) => join(homedir(), home)),
  ];
  const found = homes.find((home) => majorVersion(home) >= WANTED);
  if (!found) throw new Error(`The Java servers need JDK ${WANTED}. Install it, or set JAVA_HOME to its folder.`);
  return found;
}

/** 0 for a folder that holds no compiler. */
function majorVersion(home: string): number {
  const files = globSync(['release', 'bin/javac{,.exe}'], { cwd: home });
  if (files.length < 2) return 0;
  return Number(/^JAVA_VERSION="(\d+)/m.exec(readFileSync(join(home, 'release'), 'utf8'))?.[1] ?? 0);
}
