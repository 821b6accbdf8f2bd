import { isFatal } from '#core/analysis/rules/index.ts';
import { formatCount, formatDuration, messageOf, visible } from '#core/base/display.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import { silenceHint } from '#core/protocol/causes.ts';
import { listOfMethod } from '#core/protocol/lists.ts';
import { methodOf } from '#core/protocol/methods.ts';
import type { OperationRequest } from '#core/session/operations/index.ts';
import type { Result } from '#core/session/result.ts';
import { ServerSession, type ServerSessionOptions } from '#core/session/server-session.ts';
import { stderrAround, stderrBlock } from '#core/session/stderr.ts';
import { adviseOnAnswers, answererFor } from './answers.ts';
import { EXIT, UsageError } from './exit.ts';
import { complain, showProgress, styled, tell } from './output.ts';
import { printOutcome, type ResultPrinter } from './reply-output.ts';
import { onInterrupt, trackProcess } from './shutdown.ts';
import { visitFromTerminal } from './sign-in.ts';
import type { CommandOptions } from './target.ts';

const PROGRESS_MS = 400;

/** What every session of a command has: its server ends with the command, and its user may be asked to sign in. */
export const sessionOptionsFrom = (options: CommandOptions): ServerSessionOptions => ({
  meta: options.meta,
  off: options.off,
  onProcess: trackProcess,
  visit: visitFromTerminal(options),
  onStderr: options.verbose ? (line) => tell(styled('dim', line, process.stderr)) : undefined,
});

/** A session that is not open yet, and that an interrupted command ends in order. */
export function newSession(
  config: ServerConfig,
  options: CommandOptions,
  more: ServerSessionOptions = {},
): ServerSession {
  try {
    const session = new ServerSession(
      { ...config, manual: undefined },
      { ...sessionOptionsFrom(options), path: options.trace, ...more },
    );
    onInterrupt(() => session.stop().then(() => session.trace.flush()));
    return session;
  } catch (error) {
    throw new UsageError(`The trace cannot be written: ${messageOf(error)}`);
  }
}

function waitingLine({ trace }: ServerSession): string {
  const { model } = trace;
  const exchange = [...model.pairing.pending].findLast(({ method }) => !methodOf(method).staysOpen);
  if (!exchange) return '';
  const { progress, method, request } = exchange;
  const list = listOfMethod(method);
  const count = list && model.catalogue.lists[list].latest?.entries.length;
  const detail = progress
    ? `${progress.progress}${progress.total === undefined ? '' : ` of ${progress.total}`} ${progress.message ?? ''}`
    : (silenceHint(exchange) ?? (count ? `${formatCount(count)} so far` : ''));
  return `Waiting on ${method}, ${formatDuration(trace.now() - model.frames.times.get(request))}  ${detail}`;
}

/** Gives the function that prints the findings not printed yet. */
function findingsPrinter({ findings, trace }: ServerSession): () => void {
  const printed = new Set<unknown>();
  return () => {
    for (const { id, level, rule, message, frame, count } of findings.list()) {
      if (printed.has(id)) continue;
      printed.add(id);
      const place = `frame ${frame}${count > 1 ? `, ${formatCount(count)} times` : ''}`;
      const label = styled(level === 'error' ? 'red' : 'yellow', level, process.stderr);
      tell(`${label} ${rule}: ${visible(trace.redact(message))} (${place})`);
    }
  };
}

export interface Job {
  /** Before the connection opens. */
  prepare?(session: ServerSession): void;
  /** Gives the results that count. It has said what is wrong with any that failed. */
  run(session: ServerSession): Promise<Result[]>;
  reconnect?: boolean;
}

/** Connects, runs the job, ends the server, and reports findings on stderr. Gives the exit code. */
export async function inSession(
  config: ServerConfig,
  options: CommandOptions,
  { prepare, run, reconnect }: Job,
): Promise<number> {
  const answerer = await answererFor(options);
  const session = newSession(config, options, { least: 'warning', answerer, reconnect });
  const printFindings = findingsPrinter(session);
  if (!answerer) adviseOnAnswers(session);
  prepare?.(session);
  const ticker = setInterval(() => {
    printFindings();
    if (!session.connection.waitsForUser) showProgress(waitingLine(session));
  }, PROGRESS_MS);
  const end = async (): Promise<void> => {
    clearInterval(ticker);
    showProgress('');
    await session.stop();
    await session.findings.finish();
    printFindings();
  };
  try {
    const results = await session
      .open()
      .then(() => run(session))
      .finally(end);
    const failed = results.find(({ kind }) => kind !== 'ok');
    const fatal = session.findings.list().find(isFatal);
    const stderr = failed?.stderr() ?? (fatal ? stderrAround(session.trace, fatal.frame) : []);
    if (!options.verbose) for (const line of stderrBlock(stderr)) tell(line);
    if (failed?.reason === 'disconnected' || failed?.reason === 'unreachable') return EXIT.noConnection;
    if (fatal && !failed) complain(`This fails the command. To let it pass, add --off ${fatal.rule}.`);
    return failed || fatal ? EXIT.failed : EXIT.ok;
  } finally {
    await session.close();
  }
}

/** Sends one request and prints its result: with `printResult`, unless there is none or --json was given. */
export const performOnce = (
  config: ServerConfig,
  options: CommandOptions,
  request: OperationRequest,
  printResult?: ResultPrinter,
): Promise<number> =>
  inSession(config, options, {
    run: async (session) => [printOutcome(await session.perform(request), options.json, printResult)],
  });
