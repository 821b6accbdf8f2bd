import { isUtf8 } from 'node:buffer';
import { oneLine } from '#core/base/display.ts';
import { indentJson } from '#core/base/json/indent.ts';
import { sourceAt } from '#core/base/json/scan.ts';
import { readJson } from '#core/base/json/syntax-error.ts';
import { at, type JsonObject, type JsonPath, objectAt } from '#core/base/json/value.ts';
import { toBytes, toText } from '#core/base/utf8.ts';
import type { Connection } from '#core/client/connection.ts';
import { FLAG } from '#core/protocol/frame.ts';
import { kindOf, parsePayload } from '#core/protocol/message.ts';
import { methodOf } from '#core/protocol/methods.ts';
import type { ConsoleDraft, Preview } from '#electron/contract/console.ts';
import { changedProtocolHeader, headersOfPost, mirroredParameters, type Overrides, parseOverrides } from './headers.ts';
import { bytesOfRawText, rawTextOf } from './raw-text.ts';

const PREVIEWED_CHARACTERS = 4000;
const MAX_LINES = 10_000;
const PROGRESS_TOKEN = ['params', '_meta', 'progressToken'];

/** One line on stdio, or one POST. */
interface Piece {
  bytes: Uint8Array;
  message?: JsonObject;
  unterminated: boolean;
  /** Why a server may refuse these bytes. Faults inside a message are left to the rules. */
  irregularity?: string;
  headers?: Overrides;
}

function pieceOf(bytes: Uint8Array, unterminated = false): Piece {
  const { value, problem } = parsePayload(bytes);
  const irregularities = [
    unterminated && 'it lacks its line feed, so the next line will be joined to it',
    toText(bytes).trim() === '' && 'it is blank',
    !isUtf8(bytes) && 'it is not valid UTF-8',
    problem,
    kindOf(value) === 'invalid' && 'it is no JSON-RPC message',
  ];
  return { bytes, message: objectAt(value), unterminated, irregularity: irregularities.find(Boolean) || undefined };
}

/** A frame on stdio is one line, so that the trace reads the bytes as the server will. */
function linesOf(bytes: Buffer, terminated: boolean): Piece[] {
  const lines = bytes.toString('latin1').split('\n');
  if (lines.length > MAX_LINES) throw new Error(`Up to ${MAX_LINES} lines can be sent at once.`);
  const rest = terminated ? '' : (lines.pop() as string);
  const pieces = lines.map((line) => pieceOf(Buffer.from(line, 'latin1')));
  if (rest !== '') pieces.push(pieceOf(Buffer.from(rest, 'latin1'), true));
  if (pieces.length === 0) throw new Error('Without text or a line feed, there is nothing to send.');
  return pieces;
}

function compacted(text: string): Uint8Array {
  if (text.trim() === '') throw new Error('Choose a template, or write a message.');
  const bytes = toBytes(text.trim());
  // readJson rejects duplicate keys, which the user may send, so it serves only to locate a syntax error.
  const { problem } = parsePayload(bytes);
  if (problem) throw new Error(`${readJson(text).fault?.message ?? problem}. To send it as it is, choose Raw.`);
  return indentJson(bytes, 0);
}

/** Replaces the value at `path`, and keeps every other byte. */
function withNumberAt(json: Uint8Array, path: JsonPath, value: number): Uint8Array {
  const old = sourceAt(json, path) as Uint8Array;
  const start = old.byteOffset - json.byteOffset;
  return Buffer.concat([json.subarray(0, start), toBytes(`${value}`), json.subarray(start + old.length)]);
}

/** Turns drafts into bytes, the same way for the preview as for sending. */
export class Composer {
  readonly #connection: Connection;
  #reservedId: number | undefined;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** The id stays reserved until a draft uses it, so that Sonde's own requests never take the one in the preview. */
  freshId(): number {
    if (this.#reservedId === undefined || this.#isUsed(this.#reservedId)) this.#reservedId = this.#connection.nextId();
    return this.#reservedId;
  }

  #isUsed(id: unknown): boolean {
    return this.#connection.recording.model.pairing.withId(id) !== undefined;
  }

  #message({ text, freshId }: ConsoleDraft, remarks: string[]): Piece {
    const piece = pieceOf(compacted(text));
    const { bytes, message } = piece;
    if (kindOf(message) !== 'request' || !this.#isUsed(message?.id)) return piece;
    const used = `The id ${oneLine(toText(sourceAt(bytes, ['id']) as Uint8Array), 40)} has been used`;
    remarks.push(freshId ? `${used}, so ${this.freshId()} takes its place.` : `${used} on this connection.`);
    if (!freshId) return piece;
    const renumbered = withNumberAt(bytes, ['id'], this.freshId());
    // A progress token may not be shared with a request that is still under way.
    const tokenIsId = at(message, ...PROGRESS_TOKEN) === message?.id;
    return pieceOf(tokenIsId ? withNumberAt(renumbered, PROGRESS_TOKEN, this.freshId()) : renumbered);
  }

  #pieces(draft: ConsoleDraft, remarks: string[] = []): Piece[] {
    const connection = this.#connection;
    if (connection.run.target.transport === 'stdio') {
      if (draft.form === 'raw') return linesOf(bytesOfRawText(draft.text), draft.terminated);
      return [this.#message(draft, remarks)];
    }
    const piece = draft.form === 'raw' ? pieceOf(bytesOfRawText(draft.text)) : this.#message(draft, remarks);
    const mirrored = mirroredParameters(connection, piece.message, piece.bytes);
    const overrides = parseOverrides(draft.headers);
    const changed = changedProtocolHeader(headersOfPost(connection, piece.message, mirrored), overrides);
    const irregularity = piece.irregularity ?? (changed && `its ${changed} header is not the usual one`);
    return [{ ...piece, irregularity, headers: { ...mirrored, ...overrides } }];
  }

  preview(draft: ConsoleDraft): Preview {
    const remarks: string[] = [];
    const pieces = this.#pieces(draft, remarks);
    const [{ headers, message }] = pieces as [Piece];
    const bytes = Buffer.concat(
      pieces.flatMap((piece) => (headers || piece.unterminated ? [piece.bytes] : [piece.bytes, toBytes('\n')])),
    );
    const irregularity = pieces.find((piece) => piece.irregularity)?.irregularity;
    if (irregularity) remarks.push(`Irregular: ${oneLine(irregularity)}. The rules will not judge the reply.`);
    const text = rawTextOf(bytes);
    return {
      headers: headers && headersOfPost(this.#connection, message, headers),
      text: text.length > PREVIEWED_CHARACTERS ? `${text.slice(0, PREVIEWED_CHARACTERS)}…` : text,
      size: bytes.length,
      remarks,
    };
  }

  /** Gives the frame of the last line. */
  send(draft: ConsoleDraft): number {
    let frame = -1;
    for (const { bytes, message, unterminated, irregularity, headers } of this.#pieces(draft)) {
      const flags = (irregularity ? FLAG.irregular : 0) | (unterminated ? FLAG.unterminated : 0);
      // No timeout applies to a manual step, an unfinished line, or a request that stays open.
      const waitsForUser = this.#connection.run.manual || unterminated || methodOf(message?.method).staysOpen;
      frame = this.#connection.sendRaw(bytes, { flags, headers, timeoutMs: waitsForUser ? 0 : undefined }).frame;
    }
    return frame;
  }
}
