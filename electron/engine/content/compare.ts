import { formatCount, formatSize } from '#core/base/display.ts';
import { inSlices, type Work } from '#core/base/slices.ts';
import { type DiffText, diffText, linesOf } from '#core/content/layouts/diff.ts';
import { hexOffset, hexParts } from '#core/content/layouts/hex.ts';
import { NEWLINE } from '#core/content/layouts/text.ts';
import type { Content } from './content.ts';

const LARGEST_TEXT = 50_000_000;
const LARGEST_BINARY = 5_000_000;
const MAX_LINES = 3_000_000;
const BYTES_PER_STEP = 1 << 19;
const HEX_WIDTH = 16;

function* textLines(text: Uint8Array): Work<string[]> {
  const lines: string[] = [];
  for (let start = 0; start <= text.length; ) {
    const lineBreak = text.indexOf(NEWLINE, start + BYTES_PER_STEP);
    const end = lineBreak < 0 ? text.length : lineBreak;
    for (const line of linesOf(text.subarray(start, end))) lines.push(line);
    if (lines.length > MAX_LINES) throw new Error(`only up to ${formatCount(MAX_LINES)} lines are compared`);
    start = end + 1;
    yield;
  }
  return lines;
}

function* hexLines(bytes: Uint8Array): Work<string[]> {
  const lines: string[] = [];
  for (let at = 0; at < bytes.length; at += HEX_WIDTH) {
    if (lines.push(`${hexOffset(at, LARGEST_BINARY)}  ${hexParts(bytes, at, HEX_WIDTH).join('')}`) % 1024 === 0) yield;
  }
  return lines;
}

const remark = (summary: string): DiffText => ({ bytes: new Uint8Array(), lines: [], summary });

/** JSON is indented first, and binary content is compared as hex. */
export async function compare(before: Content, after: Content): Promise<DiffText> {
  if (Buffer.compare(before.bytes, after.bytes) === 0) return remark('No changes');
  const textual = before.glance().textual && after.glance().textual;
  const limit = textual ? LARGEST_TEXT : LARGEST_BINARY;
  if (Math.max(before.bytes.length, after.bytes.length) > limit) {
    throw new Error(
      `the two differ, but only ${textual ? 'text' : 'binary content'} up to ${formatSize(limit)} is compared`,
    );
  }
  const lines = async (content: Content): Promise<string[]> => {
    if (!textual) return inSlices(hexLines(content.bytes));
    return inSlices(textLines((await content.check()).format === 'json' ? content.indented : content.text));
  };
  const diff = await inSlices(diffText(await lines(before), await lines(after)));
  return diff.lines.length > 0 ? diff : remark('The bytes differ only in white space or encoding');
}
