import DOMPurify from 'dompurify';
import { type ReactNode, useEffect, useState } from 'react';
import { formatCount } from '#core/base/display.ts';
import { engine } from '#renderer/services/engine.ts';
import { abortable } from '../read-blob.ts';
import type { ViewProps } from '../viewer.ts';

// Cleaning runs on the window's thread, so only the start of a large page is shown.
const LARGEST_PAGE = 1_000_000;
const MAX_TAGS = 1000;

const POLICY = `default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:`;

function startOf(page: string): string {
  let end = -1;
  for (let tags = 0; tags <= MAX_TAGS; tags++) {
    end = page.indexOf('<', end + 1);
    if (end < 0) return page;
  }
  return page.slice(0, end);
}

/**
 * The sandbox stops script, forms and pop-ups, and the policy stops loading. Neither covers a link that navigates
 * the frame itself or a hint that opens a connection early, so those are taken out.
 */
function inert(page: string): string {
  const cleaned = DOMPurify.sanitize(page, {
    WHOLE_DOCUMENT: true,
    FORBID_TAGS: ['link', 'meta', 'base'],
    FORBID_ATTR: ['href', 'xlink:href', 'action', 'autofocus'],
  });
  const links = '<style>a { color: LinkText; text-decoration: underline }</style>';
  return `<!doctype html><meta http-equiv="Content-Security-Policy" content="${POLICY}">${links}${cleaned}`;
}

export function Html({ source, info: { size }, onRemark, onFail }: ViewProps): ReactNode {
  const [page, setPage] = useState<string>();
  useEffect(() => {
    const load = async (): Promise<void> => {
      const text = await engine.contentText({ source, limit: LARGEST_PAGE });
      const start = startOf(text);
      const cut = size > LARGEST_PAGE || start.length < text.length;
      setPage(inert(start));
      onRemark?.(
        cut
          ? `Only the first ${formatCount(start.length)} characters are previewed`
          : 'Script, links and remote content are off',
      );
    };
    return abortable(load, onFail);
  }, [source, size, onRemark, onFail]);
  return page && <iframe className="viewer-page" title="HTML preview" sandbox="" srcDoc={page} />;
}
