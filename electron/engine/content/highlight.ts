import type { RootContent } from 'hast';
import { common, createLowlight } from 'lowlight';
import { withinTime } from '#core/base/time-limit.ts';
import type { LineRow, StyledText } from '#core/content/layouts/layout.ts';

const lowlight = createLowlight(common);
const TIME_LIMIT_MS = 250;

function* spansOf(nodes: RootContent[], style?: string): Generator<StyledText> {
  for (const node of nodes) {
    if (node.type === 'text') yield [node.value, style];
    else if (node.type === 'element') {
      const [name] = node.properties.className as string[];
      yield* spansOf(node.children, name?.replace('hljs-', '') ?? style);
    }
  }
}

/** Highlights in the first known language of `names`. The rows are unchanged if none is known, or on a timeout. */
export function highlight(rows: LineRow[], names: string[]): LineRow[] {
  const language = names.find((name) => lowlight.registered(name));
  if (!language) return rows;
  const texts = rows.map((row) => row.spans.map(([text]) => text).join(''));
  const source = rows.map((row, index) => (row.label && index > 0 ? '\n' : '') + texts[index]).join('');
  const tree = withinTime(TIME_LIMIT_MS, () => lowlight.highlight(language, source));
  if (!tree) return rows;

  const runs = [...spansOf(tree.children)]
    .map(([text, style]): StyledText => [text.replaceAll('\n', ''), style])
    .reverse();
  return rows.map((row, index) => {
    const spans: StyledText[] = [];
    for (let left = (texts[index] as string).length; left > 0 && runs.length > 0; ) {
      const [text, style] = runs.pop() as StyledText;
      if (text.length > left) runs.push([text.slice(left), style]);
      if (text !== '') spans.push([text.slice(0, left), style]);
      left -= text.length;
    }
    return { ...row, spans };
  });
}
