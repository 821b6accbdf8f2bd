import { isUtf8 } from 'node:buffer';
import type { Connection } from '#core/client/connection.ts';
import type { Draft } from '#core/contract/compose.ts';
import { indentJson } from '#core/json/indent.ts';
import { FLAG } from '#core/protocol/frame.ts';
import { parsePayload } from '#core/protocol/message.ts';
import { formatSize } from '#core/text/display.ts';
import { toText } from '#core/text/utf8.ts';
import { rawTextOf } from './raw-text.ts';

const LARGEST_EDITED = 2_000_000;

/** A frame as a draft that sends it again. Its headers are made anew, as the session may be another. */
export function draftOfFrame({ recording }: Connection, frame: number): Draft {
  const { frames } = recording.model;
  const size = frames.sizes.get(frame);
  if (size > LARGEST_EDITED) {
    throw new Error(
      `Frame ${frame} has ${formatSize(size)}, and the console edits up to ${formatSize(LARGEST_EDITED)}.`,
    );
  }
  const bytes = frames.channel(frame) === 'sse' ? recording.payload(frame) : recording.bytes(frame);
  const terminated = !(frames.flags.get(frame) & FLAG.unterminated);
  const isJson = terminated && isUtf8(bytes) && !parsePayload(bytes).problem;
  const text = isJson ? toText(indentJson(bytes)) : rawTextOf(bytes);
  return { form: isJson ? 'message' : 'raw', text, headers: '', freshId: true, terminated };
}
