import type { Format } from '#core/content/format.ts';
import type { ContentInfo } from '#electron/contract/content.ts';
import { onDemand } from './on-demand.tsx';
import type { Viewer } from './viewer.ts';
import { Changes } from './views/changes.tsx';
import { Hex } from './views/hex.tsx';
import { Picture } from './views/picture.tsx';
import { Player } from './views/player.tsx';
import { Table } from './views/table.tsx';
import { IndentedText, PlainText } from './views/text.tsx';
import { Tree } from './views/tree.tsx';

const is = (format: Format) => (info: ContentInfo) => info.format === format;

/** Content opens on the first that fits, and falls back to the next when that one fails. */
export const viewers: Viewer[] = [
  {
    label: 'Changes',
    fits: (info, previous) => !!previous && (info.textual || info.format === 'binary'),
    View: Changes,
    searchable: true,
    wraps: true,
  },
  { label: 'Tree', fits: is('json'), View: Tree, searchable: true },
  { label: 'Indented', fits: is('json'), View: IndentedText, searchable: true, wraps: true },
  { label: 'Markdown', fits: is('markdown'), View: onDemand(() => import('./views/markdown.tsx')) },
  { label: 'Table', fits: is('csv'), View: Table, searchable: true },
  { label: 'HTML', fits: is('html'), View: onDemand(() => import('./views/html.tsx')) },
  { label: 'SVG', fits: is('svg'), View: Picture },
  { label: 'Image', fits: is('image'), View: Picture },
  { label: 'Audio', fits: is('audio'), View: Player },
  { label: 'Video', fits: is('video'), View: Player },
  { label: 'PDF', fits: is('pdf'), View: onDemand(() => import('./views/pdf.tsx')) },
  { label: 'Text', fits: (info) => info.textual, View: PlainText, searchable: true, wraps: true },
  { label: 'Hex', fits: () => true, View: Hex, searchable: true },
  // A new picture or sound says more than the changes to its bytes.
  {
    label: 'Changes',
    fits: (info, previous) => !!previous && !info.textual && info.format !== 'binary',
    View: Changes,
    searchable: true,
    wraps: true,
  },
];
