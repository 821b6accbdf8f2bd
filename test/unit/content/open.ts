import { jsonFault } from '#core/content/embedded.ts';
import { contentHandlers } from '#electron/engine/content/handlers.ts';
import { gallery } from '#test/servers/gallery.ts';

/** The engine's content calls over one frame for each of `frames`: an item, or a frame's own bytes. */
export function open(...frames) {
  const bytes = frames.map((frame) =>
    frame instanceof Uint8Array ? frame : Buffer.from(JSON.stringify({ item: frame })),
  );
  const calls = contentHandlers(() => ({
    bytes: (frame) => bytes[frame],
    payload: (frame) => bytes[frame],
    message: (frame) => (jsonFault(bytes[frame]) ? undefined : JSON.parse(bytes[frame].toString())),
  }));
  const sourceOf = (frame) => ({ tab: 1, frame, as: 'item', path: ['item'] });
  const source = sourceOf(frames.length - 1);
  const page = (layout, start = 0, count = 500) => calls.contentRows({ source, layout, start, count });
  return { calls, source, sourceOf, page, info: () => calls.contentCheck({ source }) };
}

export const exhibit = (name, reads = 1) => ({ uri: `gallery://${name}`, ...gallery[name](reads) });
export const textOf = (row) => row.spans.map(([text]) => text).join('');
export const plain = (columns = 80) => ({ kind: 'text', form: 'plain', columns });
export const tree = (nodes = {}) => ({ kind: 'tree', columns: 80, open: nodes });
