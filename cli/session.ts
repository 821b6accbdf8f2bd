import { Findings } from '#core/analysis/rules/findings.ts';
import { formatCount, formatDuration, messageOf, oneLine, visible } from '#core/base/display.ts';
import { toText } from '#core/base/utf8.ts';
import { Connection, type ConnectionOptions } from '#core/client/connection.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import { silenceHint } from '#core/protocol/causes.ts';
import { methodOf } from '#core/protocol/methods.ts';
import type { ParsedFrame } from '#core/protocol/parsed-frame.ts';
import { Recording } from '#core/trace/recording.ts';
import { UsageError } from './exit.ts';
import { answerInputs } from './input-options.ts';
import { showProgress, styled, tell } from './output.ts';
import { onInterrupt, trackProcess } from './shutdown.ts';
import { visitFromTerminal } from './sign-in.ts';
import type { SessionOptions } from './target.ts';

const PROGRESS_MS = 400;

export function startRecording(path: string | undefined): Recording {
  try {
    return new Recording(path);
  } catch (error) {
    throw new UsageError(`The trace cannot be written: ${messageOf(error)}`);
  }
}

/** A connection that is not open yet, and that an interrupted command ends in order. */
export async function newConnection(
  config: ServerConfig,
  recording: Recording,
  options: SessionOptions,
  more: ConnectionOptions = {},
): Promise<Connection> {
  const given = { onProcess: trackProcess, visit: visitFromTerminal(options), ...more };
  const connection = new Connection({ ...config, manual: undefined }, recording, given);
  onInterrupt(() => connection.close().then(() => recording.flush()));
  await answerInputs(connection, options);
  return connection;
}

function waitingLine({ recording, waitsForUser }: Connection): string {
  const { model } = recording;
  const exchange = [...model.pairing.pending].findLast(({ method }) => !methodOf(method).staysOpen);
  if (!exchange || waitsForUser) return '';
  const { progress, method, request } = exchange;
  const pages = Object.values(model.catalogue.lists).find(
    ({ latest }) => latest?.state === 'loading' && latest.pages.length > 0,
  )?.latest;
  const detail = progress
    ? `${progress.progress}${progress.total === undefined ? '' : ` of ${progress.total}`} ${progress.message ?? ''}`
    : (silenceHint(exchange) ?? (pages ? `${formatCount(pages.entries.length)} so far` : ''));
  return `Waiting on ${method}, ${formatDuration(recording.now() - model.frames.times.get(request))}  ${detail}`;
}

/** Gives the function that prints the findings not printed yet. */
function findingsPrinter(findings: Findings, recording: Recording): () => void {
  const printed = new Set<unknown>();
  return () => {
    for (const { id, level, rule, message, frame, count } of findings.list()) {
      if (printed.has(id)) continue;
      printed.add(id);
      const place = `frame ${frame}${count > 1 ? `, ${formatCount(count)} times` : ''}`;
      const label = styled(level === 'error' ? 'red' : 'yellow', level, process.stderr);
      tell(`${label} ${rule}: ${visible(recording.redact(message))} (${place})`);
    }
  };
}

export function passOnStderr({ kind, frame }: ParsedFrame, recording: Recording): void {
  if (kind === 'stderr')
    tell(styled('dim', oneLine(recording.redact(toText(frame.bytes)).trimEnd(), 10_000), process.stderr));
}

export interface Session extends ConnectionOptions {
  /** Before the connection opens. */
  prepare?: (connection: Connection) => void;
  run: (connection: Connection) => Promise<number>;
}

/** Connects, runs, reports findings on stderr and ends the server. Gives the exit code of `run`. */
export async function inSession(
  config: ServerConfig,
  options: SessionOptions,
  { prepare, run, ...more }: Session,
): Promise<number> {
  const recording = startRecording(options.trace);
  const findings = new Findings(recording.model, {
    least: 'warning',
  });
  const printFindings = findingsPrinter(findings, recording);
  if (options.verbose) recording.model.observe((parsed) => passOnStderr(parsed, recording));
  const connection = await newConnection(config, recording, options, more);
  prepare?.(connection);
  const ticker = setInterval(() => {
    printFindings();
    if (!connection.waitsForUser) showProgress(waitingLine(connection));
  }, PROGRESS_MS);
  try {
    await connection.open();
    return await run(connection);
  } catch (error) {
    if (error instanceof Error) error.message = recording.redact(error.message);
    throw error;
  } finally {
    clearInterval(ticker);
    showProgress('');
    await connection.close();
    findings.settle();
    await findings.finish();
    printFindings();
    recording.close();
  }
}
