import { useEffect, useState } from 'react';
import { messageOf } from '#core/base/display.ts';
import type { ContentSource } from '#electron/contract/content.ts';
import { engine } from '#renderer/services/engine.ts';
import type { ViewProps } from './viewer.ts';

/** Small enough that receiving one does not hold up the window. */
const PART_BYTES = 1 << 21;

/** The bytes as a Blob, which the browser keeps outside the window's memory. */
export async function readBlob(source: ContentSource, size: number, signal: AbortSignal, type = ''): Promise<Blob> {
  const parts: Blob[] = [];
  for (let start = 0; start < size; start += PART_BYTES) {
    parts.push(new Blob([await engine.contentBytes({ source, start, count: PART_BYTES })]));
    signal.throwIfAborted();
  }
  return new Blob(parts, { type });
}

/** For an effect: starts `work`, and gives the clean-up that aborts it. A failure after the abort is ignored. */
export function abortable(work: (signal: AbortSignal) => Promise<void>, onFail: ViewProps['onFail']): () => void {
  const controller = new AbortController();
  work(controller.signal).catch((error) => controller.signal.aborted || onFail(messageOf(error)));
  return () => controller.abort();
}

/** A blob: URL for the content, valid while the view is mounted. */
export function useBlobUrl({ source, info: { size }, onFail }: ViewProps, type?: string): string | undefined {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const load = async (signal: AbortSignal): Promise<void> => {
      const made = URL.createObjectURL(await readBlob(source, size, signal, type));
      signal.addEventListener('abort', () => URL.revokeObjectURL(made));
      setUrl(made);
    };
    return abortable(load, onFail);
  }, [source, size, type, onFail]);
  return url;
}
