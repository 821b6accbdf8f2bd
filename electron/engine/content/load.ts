import { sourceAt } from '#core/base/json/scan.ts';
import { at, formatPath } from '#core/base/json/value.ts';
import { decodeItem } from '#core/content/item.ts';
import type { Trace } from '#core/trace/trace.ts';
import type { ContentSource } from '#electron/contract/content.ts';
import { Content } from './content.ts';

export type FrameReader = Pick<Trace, 'bytes' | 'payload' | 'message'>;

export function loadContent(recording: FrameReader, { as, frame, path }: ContentSource): Content {
  if (as === 'raw') return new Content({ bytes: recording.bytes(frame) });
  const json = (bytes: Uint8Array | undefined): Content =>
    new Content({ bytes, mimeType: 'application/json' }, () => recording.message(frame) !== undefined);
  if (as === 'json' && path.length === 0) return json(recording.payload(frame));
  const value = at(recording.message(frame), ...path);
  if (value === undefined) throw new Error(`The frame has nothing at ${formatPath(path)}.`);
  return as === 'item' ? new Content(decodeItem(value)) : json(sourceAt(recording.payload(frame), path));
}
