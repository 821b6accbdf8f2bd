import { closeSync, createReadStream, openSync, readSync, statSync } from 'node:fs';
import { formatSize, messageOf } from '#core/base/display.ts';
import { looksLikeTrace, TraceFileError } from './format.ts';
import { ImportedTrace } from './formats/imported-trace.ts';
import { OpenedTrace } from './opened-trace.ts';

/** Attach observers, then `await readOn()`, then show `caveat` if there is one. */
export type ReadTrace = OpenedTrace | ImportedTrace;

/** A file with no message in this many bytes is not taken for a log. */
const SEARCHED_BYTES = 4_000_000;
const CHUNK_BYTES = 2 ** 18;
/** A message, with or without its `jsonrpc` member, or a line of Sonde's own export. */
const SIGN_OF_MESSAGES = /"jsonrpc"\s*:|"method"\s*:\s*"\w+\/|"channel"\s*:/;

function requireMessages(start: Buffer): void {
  if (SIGN_OF_MESSAGES.test(start.toString('latin1', 0, SEARCHED_BYTES))) return;
  const where = start.length < SEARCHED_BYTES ? 'it holds' : `its first ${formatSize(SEARCHED_BYTES)} hold`;
  throw new TraceFileError(`This is not a Sonde trace, and ${where} no JSON-RPC message in UTF-8.`);
}

function readStart(path: string, length: number): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const start = Buffer.allocUnsafe(length);
    return start.subarray(0, readSync(descriptor, start));
  } finally {
    closeSync(descriptor);
  }
}

/** Opens a `.sonde` file, or a file of JSON-RPC lines, whatever its name. Throws a TraceFileError that names the file. */
export function openTraceFile(path: string): ReadTrace {
  try {
    const found = statSync(path, { throwIfNoEntry: false });
    if (!found?.isFile()) throw new Error(found ? 'It is not a regular file.' : 'There is no such file.');
    if (looksLikeTrace(readStart(path, 64))) return new OpenedTrace(path);
    requireMessages(readStart(path, Math.min(found.size, SEARCHED_BYTES)));
    return new ImportedTrace(createReadStream(path, { highWaterMark: CHUNK_BYTES }), found.size);
  } catch (error) {
    throw new TraceFileError(`Cannot open ${path}. ${messageOf(error)}`, { cause: error });
  }
}

async function* chunksOf(bytes: Buffer): AsyncGenerator<Buffer> {
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
}

export function openTraceText(text: string): ImportedTrace {
  const bytes = Buffer.from(text);
  if (!SIGN_OF_MESSAGES.test(text)) throw new TraceFileError('This text holds no JSON-RPC message.');
  return new ImportedTrace(chunksOf(bytes), bytes.length);
}
