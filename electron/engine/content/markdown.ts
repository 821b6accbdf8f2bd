import type { ElementContent, Root } from 'hast';
import remarkGfm from 'remark-gfm';
import remarkParse from 'remark-parse';
import remarkRehype from 'remark-rehype';
import { unified } from 'unified';
import { visible } from '#core/base/display.ts';
import { withinTime } from '#core/base/time-limit.ts';
import { toText } from '#core/base/utf8.ts';
import { NEWLINE } from '#core/content/layouts/text.ts';
import type { MarkdownSection } from '#electron/contract/content.ts';

// A section ends between blocks after USUAL_SECTION, at any line after LONG_SECTION, else at LARGEST_SECTION.
const USUAL_SECTION = 5000;
const LONG_SECTION = 8000;
const LARGEST_SECTION = 24_000;
/** A line or a table cell costs the window about as much as this many characters. */
const ELEMENT_WEIGHT = 15;
const DEEPEST = 50;
const TIME_LIMIT_MS = 1000;
/** In a document up to this size, a link finds its definition in any section. */
const SHARED_DEFINITIONS = 500_000;

const FENCE = /^\s*(```|~~~)/;
const TABLE_RULE = /^[\s|:]*-[\s|:-]*$/;

const markdown = unified().use(remarkParse).use(remarkGfm).use(remarkRehype, { allowDangerousHtml: true });

function nextSection(text: Uint8Array, section: MarkdownSection): MarkdownSection {
  const { start } = section;
  const window = text.subarray(start, start + LARGEST_SECTION);
  let { lead } = section;
  const reopened = (): string => (lead.length > USUAL_SECTION ? '' : lead);
  let previous = '';
  let at = 0;
  let weight = 0;
  for (let end = window.indexOf(NEWLINE); end >= 0; end = window.indexOf(NEWLINE, at)) {
    const line = toText(window.subarray(at, end + 1));
    const blank = line.trim() === '';
    const fenced = FENCE.test(lead);
    if (FENCE.test(line)) lead = fenced ? '' : line;
    else if (!fenced && blank) lead = '';
    else if (!fenced && !lead && previous.includes('|') && TABLE_RULE.test(line)) lead = previous + line;
    previous = line;
    at = end + 1;
    const betweenBlocks = blank && !lead && (window[at] ?? 0) > 0x20;
    weight += line.length + ELEMENT_WEIGHT * line.split('|').length;
    if (weight >= (betweenBlocks ? USUAL_SECTION : LONG_SECTION) && start + at < text.length) {
      return { start: start + at, lead: reopened() };
    }
  }
  if (start + window.length === text.length) return { start: text.length, lead };
  let end = start + (at || window.length);
  while (((text[end] as number) & 0xc0) === 0x80 && end > start + 1) end--;
  return { start: end, lead: reopened() };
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

export function markdownSection(text: Uint8Array, section: MarkdownSection): { tree: Root; next?: MarkdownSection } {
  const { start, lead } = section;
  const next = nextSection(text, section);
  const end = next.start;
  const shared = end - start < text.length && text.length <= SHARED_DEFINITIONS;
  const definitions = (shared && toText(text).match(/^\[[^\]^\n]{1,200}\]: +\S{1,500}/gm)) || [];
  const source = `${definitions.slice(0, 300).join('\n')}\n\n${lead}${toText(text.subarray(start, end))}`;
  const parsed = withinTime(TIME_LIMIT_MS, () => markdown.runSync(markdown.parse(source)));
  if (!parsed) throw new Error('it takes too long to parse');
  const children = parsed.children.map((child) => inert(child, 0));
  return { tree: { type: 'root', children }, next: end < text.length ? next : undefined };
}
