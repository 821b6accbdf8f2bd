import type { Handlers } from '#core/contract/call.ts';
import type { contentCalls } from '#core/contract/content.ts';

export interface FrameReader {
  bytes(frame: number): Uint8Array;
  payload(frame: number): Uint8Array;
  message(frame: number): unknown;
}

export function contentHandlers(recordingOf: (tab: number) => FrameReader): Handlers<typeof contentCalls> {
  return {
    contentBytes: ({ source, start, count }) =>
      new Uint8Array(
        recordingOf(source.tab)
          .bytes(source.frame)
          .subarray(start, start + count),
      ),
  };
}
