import { describeFailure } from '#core/analysis/rows/describe-failure.ts';
import { formatSize, oneLine, visible } from '#core/base/display.ts';
import { type JsonObject, objectAt, stringAt } from '#core/base/json/value.ts';
import type { Connection } from '#core/client/connection.ts';
import { type Reply, replySource } from '#core/client/reply.ts';
import { bytesOf, decodeItem } from '#core/content/item.ts';
import { isTextType, parseMediaType } from '#core/content/media-type.ts';
import { isLive } from '#core/protocol/run.ts';
import { EXIT } from './exit.ts';
import { complain, print, printJson, styled, tell } from './output.ts';
import type { SessionOptions } from './target.ts';

/** `params` with what --meta adds. */
export const withUserMeta = (params: JsonObject | undefined, { meta }: SessionOptions): JsonObject | undefined =>
  meta ? { ...params, _meta: { ...objectAt(params, '_meta'), ...meta } } : params;

function printText(text: string): void {
  print(visible(text));
  if (!text.endsWith('\n')) print('\n');
}

/** Prints one resource contents item or content block for a person. `advice` follows binary content. */
export function printItem(item: unknown, advice = ''): void {
  if (stringAt(item, 'type') === 'resource_link') {
    print(`Link: ${oneLine(stringAt(item, 'uri') ?? '', 2000)}\n`);
    return;
  }
  const decoded = decodeItem(item);
  const { essence, charset } = parseMediaType(decoded.mimeType);
  if (decoded.problem) tell(visible(decoded.problem.message));
  if (decoded.text !== undefined) printText(decoded.text);
  else if (decoded.bytes && isTextType(essence)) printText(decodeText(decoded.bytes, charset));
  else if (decoded.bytes)
    print(`[${oneLine(decoded.mimeType ?? 'binary')}, ${formatSize(bytesOf(decoded).length)}${advice}]\n`);
}

function decodeText(bytes: Uint8Array, charset: string | undefined): string {
  try {
    return new TextDecoder(charset).decode(bytes);
  } catch {
    return `[${formatSize(bytes.length)} in the unknown charset ${charset}]`;
  }
}

function reportError(connection: Connection, { exchange }: Reply, json: boolean): void {
  const { recording } = connection;
  if (json)
    printJson(
      Buffer.concat([
        Buffer.from('{"error":'),
        replySource(recording, exchange, 'error') as Uint8Array,
        Buffer.from('}'),
      ]),
    );
  const { code, name, text, meaning } = describeFailure(recording, { frame: exchange.response, exchange });
  complain(recording.redact(`${exchange.method} failed with ${code ?? 'no code'} (${name}): ${text}`));
  if (meaning) tell(styled('dim', meaning, process.stderr));
}

/** Prints a reply, with `printResult` unless --json was given, and gives the exit code. */
export async function finishWith(
  connection: Connection,
  reply: Reply,
  { json = false }: SessionOptions,
  printResult?: (result: unknown) => void | Promise<void>,
): Promise<number> {
  const { exchange, message } = reply;
  const { recording } = connection;
  if (exchange.state === 'error') {
    reportError(connection, reply, json);
    return EXIT.failed;
  }
  if (exchange.state !== 'ok') {
    complain(recording.redact(`${exchange.method} got no reply. ${exchange.cause ?? 'It was cancelled.'}`));
    return isLive(exchange.run) ? EXIT.failed : EXIT.noConnection;
  }
  if (json || !printResult) printJson(replySource(recording, exchange, 'result') ?? Buffer.from('null'));
  else await printResult(message?.result);
  if (exchange.toolError) complain('The tool reports an error (isError).');
  return exchange.toolError || exchange.interim ? EXIT.failed : EXIT.ok;
}
