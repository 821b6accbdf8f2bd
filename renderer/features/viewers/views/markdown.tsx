import type { Root } from 'hast';
import { toJsxRuntime } from 'hast-util-to-jsx-runtime';
import {
  type ComponentProps,
  memo,
  type ReactNode,
  startTransition,
  useEffect,
  useReducer,
  useRef,
  useState,
} from 'react';
import { Fragment, jsx, jsxs } from 'react/jsx-runtime';
import { messageOf } from '#core/base/display.ts';
import { browsableUrl } from '#core/base/url.ts';
import type { MarkdownSection } from '#electron/contract/content.ts';
import { desktop } from '#renderer/services/desktop.ts';
import { engine } from '#renderer/services/engine.ts';
import { Button } from '#renderer/ui/button.tsx';
import type { ViewProps } from '../viewer.ts';
import './markdown.css';

/** No element gets an href, so nothing but this click can follow one. */
function Link({ href = '', children }: ComponentProps<'a'>): ReactNode {
  if (!browsableUrl(href)) {
    return (
      <span className="markdown-dead-link" title={`${href} (only https: and local http: links open)`}>
        {children}
      </span>
    );
  }
  return (
    <Button variant="link" title={href} onClick={() => desktop.openLink(href)}>
      {children ?? href}
    </Button>
  );
}

function Picture({ src = '', alt }: ComponentProps<'img'>): ReactNode {
  if (src.startsWith('data:image/')) return <img src={src} alt={alt} />;
  return (
    <span className="markdown-unloaded" title={src}>
      Image not loaded{alt && `: ${alt}`}
    </span>
  );
}

const Tick = ({ checked = false }: ComponentProps<'input'>): ReactNode => (
  <input type="checkbox" checked={checked} disabled aria-label="Done" />
);

const components = { a: Link, img: Picture, input: Tick };

interface SectionProps extends Pick<ViewProps, 'source' | 'onFail'> {
  section: MarkdownSection;
  onNext: (section: MarkdownSection) => void;
}

/** Renders its elements only near the viewport, and otherwise keeps just its height. */
const Section = memo(({ source, section, onNext, onFail }: SectionProps): ReactNode => {
  const element = useRef<HTMLDivElement>(null);
  const [shown, setShown] = useState<{ tree?: Root; height?: number }>({});
  useEffect(() => {
    const box = element.current as HTMLDivElement;
    const load = async (): Promise<void> => {
      const { tree, next } = await engine.contentMarkdown({ source, section });
      startTransition(() => {
        setShown({ tree });
        if (next !== undefined) onNext(next);
      });
    };
    const observer = new IntersectionObserver(
      (entries) => {
        const { isIntersecting, boundingClientRect } = entries.at(-1) as IntersectionObserverEntry;
        if (isIntersecting) load().catch((error) => onFail(messageOf(error)));
        else setShown({ height: boundingClientRect.height });
      },
      { root: box.parentElement, rootMargin: '1000px' },
    );
    observer.observe(box);
    return () => observer.disconnect();
  }, [source, section, onNext, onFail]);
  return (
    <div ref={element} style={{ height: shown.height }}>
      {shown.tree && toJsxRuntime(shown.tree, { Fragment, jsx, jsxs, components })}
    </div>
  );
});

const withSection = (known: MarkdownSection[], next: MarkdownSection): MarkdownSection[] =>
  known.some(({ start }) => start === next.start) ? known : [...known, next];

export function Markdown({ source, onFail }: ViewProps): ReactNode {
  const [sections, addSection] = useReducer(withSection, [{ start: 0, lead: '' }]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <article className="markdown" tabIndex={0}>
      {sections.map((section) => (
        <Section key={section.start} source={source} section={section} onNext={addSection} onFail={onFail} />
      ))}
    </article>
  );
}
