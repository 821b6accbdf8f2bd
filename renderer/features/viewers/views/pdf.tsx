import { ChevronLeft, ChevronRight } from 'lucide-react';
// The legacy build has the polyfills that the older of the two supported Chromium versions needs.
import { GlobalWorkerOptions, getDocument, type PDFDocumentProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';
import workerUrl from 'pdfjs-dist/legacy/build/pdf.worker.min.mjs?url';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { counted } from '#core/base/display.ts';
import { Button } from '#renderer/ui/button.tsx';
import { abortable, readBlob } from '../read-blob.ts';
import type { ViewProps } from '../viewer.ts';

GlobalWorkerOptions.workerSrc = workerUrl;

/** The longer side of a drawn page, in pixels, whatever size the file claims. */
const PAGE_PIXELS = 1600;

const bundled = import.meta.glob<string>(
  '../../../../node_modules/pdfjs-dist/{wasm/{jbig2,openjpeg}.wasm,cmaps/*.bcmap,standard_fonts/Foxit{Symbol,Dingbats}.pfb}',
  { query: '?url&no-inline', import: 'default', eager: true, exhaustive: true },
);

/** Decoders for scanned pages, character maps and symbol fonts, whose names the bundler has changed. */
class BundledData {
  async fetch({ filename }: { filename: string }): Promise<Uint8Array> {
    const url = Object.entries(bundled).find(([path]) => path.endsWith(`/${filename}`))?.[1];
    if (!url) throw new Error(`${filename} is not bundled`);
    return new Uint8Array(await (await fetch(url)).arrayBuffer());
  }
}

/** Pages are only painted. There is no annotation layer and no scripting, so links and actions do not exist. */
export function Pdf({ source, info: { size }, onRemark, onFail }: ViewProps): ReactNode {
  const [pdf, setPdf] = useState<PDFDocumentProxy>();
  const [number, setNumber] = useState(1);
  const [words, setWords] = useState('');
  const canvas = useRef<HTMLCanvasElement>(null);

  useEffect(() => {
    const load = async (signal: AbortSignal): Promise<void> => {
      const data = await (await readBlob(source, size, signal)).arrayBuffer();
      signal.throwIfAborted();
      const task = getDocument({ data, BinaryDataFactory: BundledData, useWorkerFetch: false, verbosity: 0 });
      signal.addEventListener('abort', () => task.destroy());
      const loaded = await task.promise;
      setPdf(loaded);
      onRemark?.(counted(loaded.numPages, 'page'));
    };
    return abortable(load, onFail);
  }, [source, size, onRemark, onFail]);

  useEffect(() => {
    const target = canvas.current;
    if (!pdf || !target) return;
    const draw = async (signal: AbortSignal): Promise<void> => {
      const page = await pdf.getPage(number);
      signal.throwIfAborted();
      const natural = page.getViewport({ scale: 1 });
      const viewport = page.getViewport({ scale: PAGE_PIXELS / Math.max(natural.width, natural.height) });
      target.width = viewport.width;
      target.height = viewport.height;
      target.style.width = `${Math.min(natural.width * (4 / 3), viewport.width)}px`;
      const task = page.render({ canvas: target, viewport });
      signal.addEventListener('abort', () => task.cancel());
      await task.promise;
      const { items } = await page.getTextContent();
      setWords(items.map((item) => ('str' in item ? item.str : '')).join(' '));
    };
    return abortable(draw, onFail);
  }, [pdf, number, onFail]);

  const pages = pdf?.numPages ?? 0;
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div className="viewer-stage" tabIndex={0}>
        <canvas ref={canvas} hidden={!pdf}>
          {words}
        </canvas>
      </div>
      {pages > 1 && (
        <div className="viewer-pager">
          <Button
            icon={ChevronLeft}
            label="Previous page"
            disabled={number === 1}
            onClick={() => setNumber(number - 1)}
          />
          Page {number} of {pages}
          <Button
            icon={ChevronRight}
            label="Next page"
            disabled={number === pages}
            onClick={() => setNumber(number + 1)}
          />
        </div>
      )}
    </>
  );
}
