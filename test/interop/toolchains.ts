import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { constants, getPriority, setPriority } from 'node:os';
import { delimiter, join } from 'node:path';
import spawn from 'cross-spawn';
import { findJdk } from './jdk.ts';
import type { Command } from './launch.ts';

const WINDOWS = process.platform === 'win32';
/** Maven's name for a build folder, used by every toolchain here. */
const OUTPUT = 'target';

/** One folder of `servers/`, with the way to build and run it. */
export interface Project {
  /** The framework's version, as the project's own manifest pins it. */
  version: string;
  /** Does nothing when the last build was of the same sources. */
  build(): Promise<void>;
  command(...args: string[]): Command;
}

export function mavenProject(name: string): Project {
  const cwd = folderOf(name);
  return {
    version: pinnedIn(join(cwd, 'pom.xml'), /<framework\.version>(.+?)</),
    build: () =>
      buildIfChanged(cwd, ['pom.xml', 'src/**/*.*'], () =>
        run(cwd, 'mvn', ['--batch-mode', '--quiet', 'compile', 'dependency:copy-dependencies'], {
          JAVA_HOME: findJdk(),
        }),
      ),
    command(...args) {
      const classPath = [join(OUTPUT, 'classes'), join(OUTPUT, 'dependency', '*')].join(delimiter);
      // The optimising compiler costs these short runs more than it saves.
      const options = ['-XX:TieredStopAtLevel=1', '-cp', classPath];
      return { command: join(findJdk(), 'bin', 'java'), args: [...options, 'interop.Server', ...args], cwd };
    },
  };
}

export function pythonProject(name: string): Project {
  const cwd = folderOf(name);
  const python = join(cwd, OUTPUT, WINDOWS ? 'Scripts/python.exe' : 'bin/python');
  return {
    version: pinnedIn(join(cwd, 'requirements.txt'), /==(\S+)/),
    build: () =>
      buildIfChanged(cwd, ['requirements.txt'], async () => {
        await run(cwd, WINDOWS ? 'python' : 'python3', ['-m', 'venv', OUTPUT]);
        await run(cwd, python, ['-m', 'pip', 'install', '--quiet', '--requirement', 'requirements.txt']);
      }),
    command: (...args) => ({ command: python, args: ['server.py', ...args], cwd }),
  };
}

export function goProject(name: string): Project {
  const cwd = folderOf(name);
  const program = join(cwd, OUTPUT, WINDOWS ? 'server.exe' : 'server');
  return {
    version: pinnedIn(join(cwd, 'go.mod'), /go-sdk v(\S+)/),
    build: () =>
      buildIfChanged(cwd, ['go.*', '*.go'], () => run(cwd, 'go', ['build', '-buildvcs=false', '-o', program, '.'])),
    command: (...args) => ({ command: program, args, cwd }),
  };
}

/** A TypeScript stand-in for the given version of a framework. Node runs it as it is. */
export function imitationProject(version: string): (name: string) => Project {
  return (name) => ({
    version,
    build: async () => {},
    command: (...args) => ({ command: process.execPath, args: [`${name}.ts`, ...args], cwd: folderOf('imitations') }),
  });
}

function folderOf(name: string): string {
  return join(import.meta.dirname, 'servers', name);
}

function pinnedIn(manifest: string, pattern: RegExp): string {
  const version = pattern.exec(readFileSync(manifest, 'utf8'))?.[1];
  if (!version) throw new Error(`${manifest} pins no version: nothing in it matches ${pattern}.`);
  return version;
}

async function buildIfChanged(cwd: string, sources: string[], build: () => Promise<void>): Promise<void> {
  // The folder counts too, as a virtual environment does not survive a move.
  const hash = createHash('sha256').update(cwd);
  for (const file of globSync(sources, { cwd }).sort()) hash.update(file).update(readFileSync(join(cwd, file)));
  const digest = hash.digest('hex');

  const output = join(cwd, OUTPUT);
  const stamp = join(output, 'built-from');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return;
  rmSync(output, { recursive: true, force: true });
  mkdirSync(output);
  await build();
  writeFileSync(stamp, digest);
}

async function run(cwd: string, command: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<void> {
  const child = spawn(command, args, { cwd, env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  if (child.pid) setPriority(child.pid, Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
  const output: Buffer[] = [];
  child.stdout?.on('data', (chunk) => output.push(chunk));
  child.stderr?.on('data', (chunk) => output.push(chunk));
  const [code] = await once(child, 'close').catch((cause) => {
    throw new Error(`Building ${cwd} needs ${command}, which did not start. Install it and put it on PATH.`, { cause });
  });
  if (code !== 0) throw new Error(`${[command, ...args].join(' ')} failed in ${cwd}:\n${Buffer.concat(output)}`);
}
