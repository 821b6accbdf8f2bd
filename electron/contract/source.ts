import { z } from 'zod';

export const tabId = z.number().int().nonnegative();
export const frameIndex = z.number().int().nonnegative();

/** Names bytes in a trace, for the viewers to show. */
export const contentSource = z.object({
  tab: tabId,
  frame: frameIndex,
  /**
   * `raw`: the frame as recorded. `json`: the value at `path` in its message.
   * `item`: what the resource contents or content block at `path` holds, decoded.
   */
  as: z.enum(['raw', 'json', 'item']),
  path: z.array(z.union([z.string(), z.number()])),
});

export type ContentSource = z.infer<typeof contentSource>;
