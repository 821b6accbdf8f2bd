import { isUtf8 } from 'node:buffer';
import { formatSize } from '#core/base/display.ts';
import { indentJson } from '#core/base/json/indent.ts';
import { toText } from '#core/base/utf8.ts';
import type { Connection } from '#core/client/connection.ts';
import { FLAG } from '#core/protocol/frame.ts';
import { parsePayload } from '#core/protocol/message.ts';
import type { ConsoleDraft } from '#electron/contract/console.ts';
import { rawTextOf } from './raw-text.ts';

const LARGEST_EDITED = 2_000_000;

/** The frame's headers are not copied, since the session may have changed. */
export function draftOfFrame({ recording }: Connection, frame: number): ConsoleDraft {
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
