import { writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { formatSize, messageOf, oneLine } from '#core/base/display.ts';
import { arrayAt, at, stringAt } from '#core/base/json/value.ts';
import { perform } from '#core/client/perform.ts';
import { bytesOf, decodeItem } from '#core/content/item.ts';
import { examples, type Invocation } from '../command.ts';
import { EXIT, UsageError } from '../exit.ts';
import { type Pair, pairs } from '../options.ts';
import { complain, print, styled, tell } from '../output.ts';
import { finishWith, printItem, withUserMeta } from '../reply-output.ts';
import { inSession } from '../session.ts';
import { requiredTarget, type SessionOptions, withSession } from '../target.ts';

interface ReadOptions extends SessionOptions {
  var?: Pair[];
  out?: string;
  part?: string;
}

/** With these operators an unset variable just drops out; with the others it leaves a hole in the URI. */
const OPTIONAL_OPERATORS = ['?', '&', ';', '#', '/', '.'];

async function uriOf(text: string, given: Pair[] = []): Promise<string> {
  if (given.length === 0 && !text.includes('{')) return text;
  const { expandTemplate, parseTemplate } = await import('#core/protocol/uri-template.ts');
  const parsed = parseTemplate(text);
  if ('error' in parsed) {
    if (given.length === 0) return text;
    throw new UsageError(`The template is invalid at character ${parsed.position + 1}: ${parsed.error}`);
  }
  const values = new Map<string, string | string[]>();
  for (const [name, value] of given)
    values.set(name, values.has(name) ? [values.get(name) ?? [], value].flat() : value);
  const unknown = [...values.keys()].find((name) => !parsed.variables.some((variable) => variable.name === name));
  if (unknown !== undefined) throw new UsageError(`${text} has no variable "${unknown}".`);
  const unset = parsed.variables.find(
    ({ name, operator }) => !values.has(name) && !OPTIONAL_OPERATORS.includes(operator),
  );
  if (unset) throw new UsageError(`The template needs a value: --var ${unset.name}=VALUE`);
  return expandTemplate(text, Object.fromEntries(values));
}

function printContents(result: unknown): void {
  const contents = arrayAt(result, 'contents');
  if (!contents?.length)
    tell(contents ? 'The server sent an empty "contents".' : 'The result has no "contents" array. See it with --json.');
  for (const item of contents ?? []) {
    const heading = `--- ${stringAt(item, 'uri') ?? 'no URI'} (${stringAt(item, 'mimeType') ?? 'no type'})`;
    if (contents?.length !== 1) print(`${styled('dim', oneLine(heading))}\n`);
    printItem(item, '; save it with --out FILE');
  }
  const ttl = at(result, 'ttlMs');
  if (ttl !== undefined && process.stdout.isTTY)
    tell(
      styled(
        'dim',
        oneLine(`ttlMs ${JSON.stringify(ttl)}, cacheScope ${JSON.stringify(at(result, 'cacheScope'))}`),
        process.stderr,
      ),
    );
}

/** Gives the exit code. */
function save(result: unknown, out: string, part: string | undefined): number {
  const contents = arrayAt(result, 'contents') ?? [];
  if (contents.length > 1 && part === undefined) {
    throw new UsageError(`The read gave ${contents.length} contents. Choose one with --part 1 to ${contents.length}.`);
  }
  const item = contents[Number(part ?? 1) - 1];
  if (item === undefined && part !== undefined)
    throw new UsageError(`There is no part ${part}: the read gave ${contents.length}.`);
  const decoded = decodeItem(item);
  if (decoded.problem) complain(decoded.problem.message);
  if (decoded.problem?.kind === 'no-body') return EXIT.failed;
  const bytes = bytesOf(decoded);
  try {
    if (out === '-') print(bytes);
    else writeFileSync(out, bytes, { mode: 0o600 });
  } catch (error) {
    throw new UsageError(`The contents cannot be saved: ${messageOf(error)}`);
  }
  if (out !== '-') tell(`Saved ${formatSize(bytes.length)} to ${oneLine(out)}`);
  return EXIT.ok;
}

export function define(command: Command, { serverCommand }: Invocation): void {
  withSession(command)
    .description('read a resource, by its URI or through a template')
    .usage('URI TARGET [options]')
    .argument('<uri>')
    .argument('[url]')
    .option('--var <name=value>', "a template's variable; repeat a name to make a list", pairs('='))
    .option('--out <file>', 'save the exact bytes; - for stdout')
    .option('--part <number>', 'which of several contents to save, from 1')
    .addHelpText(
      'after',
      examples(
        'sonde read desk://policy.md --demo',
        "sonde read 'desk://tickets/{id}' --var id=T-2 --demo",
        'sonde read desk://charts/billing.png --out chart.png --demo',
      ),
    )
    .action(async (text: string, url: string | undefined, options: ReadOptions) => {
      const uri = await uriOf(text, options.var);
      const { out, part } = options;
      if (out === '-' && options.json) throw new UsageError('--json and --out - both write to stdout.');
      process.exitCode = await inSession(await requiredTarget(url, options, serverCommand), options, {
        async run(connection) {
          const reply = await perform(connection, 'resources/read', withUserMeta({ uri }, options));
          const code = await finishWith(connection, reply, options, out === undefined ? printContents : () => {});
          return code === EXIT.ok && out !== undefined ? save(reply.message?.result, out, part) : code;
        },
      });
    });
}
