import type { ElementContent, Root } from 'hast';
import remarkGfm from 'remark-gfm';
import remarkParse from 'remark-parse';
import remarkRehype from 'remark-rehype';
import { unified } from 'unified';
import { NEWLINE } from '#core/content/layouts/text.ts';
import { visible } from '#core/text/display.ts';
import { toText } from '#core/text/utf8.ts';
import { withinTime } from './slices.ts';

// A section ends at the first blank line outside a code fence after the usual size, else at a line near the largest.
const USUAL_SECTION = 6000;
const LARGEST_SECTION = 24_000;
const DEEPEST = 50;
const TIME_LIMIT_MS = 1000;
/** In a document up to this size, a link finds its definition in any section. */
const SHARED_DEFINITIONS = 500_000;

const markdown = unified().use(remarkParse).use(remarkGfm).use(remarkRehype, { allowDangerousHtml: true });

function sectionEnd(text: Uint8Array, start: number): number {
  const window = text.subarray(start, start + LARGEST_SECTION);
  let fenced = false;
  let at = 0;
  for (let end = window.indexOf(NEWLINE); end >= 0; end = window.indexOf(NEWLINE, at)) {
    const line = toText(window.subarray(at, end));
    if (/^\s*(```|~~~)/.test(line)) fenced = !fenced;
    at = end + 1;
    if (!fenced && at >= USUAL_SECTION && line.trim() === '' && (window[at] ?? 0) > 0x20) return start + at;
  }
  if (start + window.length === text.length) return text.length;
  if (at > 0) return start + at;
  let end = start + window.length;
  while (((text[end] as number) & 0xc0) === 0x80 && end > start + 1) end--;
  return end;
}

/** Keeps Markdown's own elements. HTML written in the text is shown as code. */
function inert(node: Root['children'][number], depth: number): ElementContent {
  if (depth > DEEPEST) throw new Error(`it nests more than ${DEEPEST} levels deep`);
  if (node.type !== 'element') {
    const text: ElementContent = { type: 'text', value: 'value' in node ? visible(node.value) : '' };
    if (node.type !== 'raw') return text;
    return { type: 'element', tagName: depth === 0 ? 'pre' : 'code', properties: {}, children: [text] };
  }
  const { id: _, ...properties } = node.properties;
  const children = node.children.map((child) => inert(child, depth + 1));
  return { type: 'element', tagName: node.tagName, properties, children };
}

export function markdownSection(text: Uint8Array, start: number): { tree: Root; next?: number } {
  const end = sectionEnd(text, start);
  const shared = end - start < text.length && text.length <= SHARED_DEFINITIONS;
  const definitions = (shared && toText(text).match(/^\[[^\]^\n]{1,200}\]: +\S{1,500}/gm)) || [];
  const source = `${definitions.slice(0, 300).join('\n')}\n\n${toText(text.subarray(start, end))}`;
  const parsed = withinTime(TIME_LIMIT_MS, () => markdown.runSync(markdown.parse(source)));
  if (!parsed) throw new Error('it takes too long to parse');
  const children = parsed.children.map((child) => inert(child, 0));
  return { tree: { type: 'root', children }, next: end < text.length ? end : undefined };
}
