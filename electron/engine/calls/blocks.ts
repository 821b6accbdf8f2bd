import { oneLine, visible } from '#core/base/display.ts';
import { arrayAt, at, isObject, objectAt, stringAt } from '#core/base/json/value.ts';
import { blocksOf } from '#core/protocol/inputs.ts';
import type { JsonLocation } from '#electron/contract/content.ts';
import type { Blocks, BlockView } from '#electron/contract/tools.ts';

/** Longer text goes to a viewer, which lays out only what is on screen. */
const LONGEST_INLINE = 4000;
const LONGEST_URI = 8000;

function viewBlock(block: unknown, place: JsonLocation, role?: string): BlockView {
  const holder = objectAt(block, 'resource') ?? block;
  const text = stringAt(holder, 'text');
  const uri = stringAt(holder, 'uri');
  const annotations = Object.entries(objectAt(block, 'annotations') ?? {})
    .slice(0, 5)
    .map(([name, value]) => `${name} ${typeof value === 'string' ? value : JSON.stringify(value)}`);
  const detail = [stringAt(block, 'title') ?? stringAt(block, 'name'), stringAt(holder, 'mimeType'), ...annotations];
  return {
    ...place,
    role: role && oneLine(role, 40),
    type: oneLine(stringAt(block, 'type') ?? 'no type', 40),
    uri: uri !== undefined && uri.length <= LONGEST_URI ? uri : undefined,
    detail: oneLine(detail.filter(Boolean).join(' · ')),
    text: text !== undefined && text.length <= LONGEST_INLINE ? visible(text) : undefined,
  };
}

export function contentBlocks(result: unknown, { frame, path }: JsonLocation, most: number): Blocks | undefined {
  const content = arrayAt(result, 'content');
  const view = (block: unknown, position: number): BlockView =>
    viewBlock(block, { frame, path: [...path, 'content', position] });
  return content && { shown: content.slice(0, most).map(view), count: content.length };
}

/** `holder` is a prompt's result or a sampling request. */
export function messageBlocks(holder: unknown, { frame, path }: JsonLocation, most: number): Blocks | undefined {
  const messages = arrayAt(holder, 'messages');
  if (!messages) return undefined;
  const blocks: Blocks = { shown: [], count: 0 };
  for (const [position, message] of messages.entries()) {
    for (const [part, block] of blocksOf(message).entries()) {
      if (++blocks.count > most) continue;
      const steps = ['messages', position, 'content', ...(isObject(at(message, 'content')) ? [] : [part])];
      blocks.shown.push(viewBlock(block, { frame, path: [...path, ...steps] }, stringAt(message, 'role') ?? 'no role'));
    }
  }
  return blocks;
}
