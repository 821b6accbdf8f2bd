import { toText } from '#core/base/utf8.ts';
import { looksSecret, SHORTEST_SECRET } from '#core/config/secrets/names.ts';
import type { Frame } from '#core/protocol/frame.ts';
import { type Header, parseHead } from '#core/protocol/http-head.ts';
import { escapeJson, unicodeEscapes } from './text-search.ts';

const MAX_COOKIES = 32;

/** Safe inside a JSON string, a header or a URL's query. */
const placeholderFor = (name: string): string => `[redacted:${name.replace(/[^\w.-]/g, '_').slice(0, 60)}]`;

const asBuffer = (bytes: Uint8Array): Buffer =>
  Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** The encodings in which a value is likely to be echoed. */
function spellingsOf(value: string): string[] {
  const inJson = escapeJson(value);
  const escaped = [
    inJson,
    escapeJson(inJson),
    inJson.replace(/[^ -~]/g, unicodeEscapes),
    inJson.replaceAll('/', '\\/'),
  ];
  const inForm = new URLSearchParams({ value }).toString().slice('value='.length);
  return [value, ...escaped, inForm, inForm.replaceAll('+', '%20')];
}

/** Stderr is recorded line by line, so no frame holds the whole of a value such as a PEM key. */
const linesOf = (value: string): string[] =>
  value
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line.length >= SHORTEST_SECRET);

/** Replaces the credentials in frames with placeholders. */
export class Redactor {
  /** Longest first, so that a secret that contains another is replaced whole. */
  #needles: { value: string; spelling: string; bytes: Buffer; placeholder: Buffer }[] = [];
  readonly #known = new Set<string>();
  /** Oldest first. */
  readonly #cookies = new Set<string>();

  /** From now on, `value` reaches no file. */
  add(name: string, value: string): void {
    if (value.length < SHORTEST_SECRET || this.#known.has(value)) return;
    this.#known.add(value);
    const placeholder = Buffer.from(placeholderFor(name));
    const spellings = new Set([value, ...linesOf(value)].flatMap(spellingsOf));
    const added = Array.from(spellings, (spelling) => ({ value, spelling, bytes: Buffer.from(spelling), placeholder }));
    this.#needles = [...this.#needles, ...added].sort((a, b) => b.bytes.length - a.bytes.length);
  }

  /** Some servers set a new cookie with each response, and searching for them all would slow every frame. */
  #addCookie(name: string, value: string): void {
    const isNew = !this.#known.has(value);
    this.add(name, value);
    if (isNew || this.#cookies.delete(value)) this.#cookies.add(value);
    if (this.#cookies.size <= MAX_COOKIES) return;
    const [oldest = ''] = this.#cookies;
    this.#cookies.delete(oldest);
    this.#known.delete(oldest);
    this.#needles = this.#needles.filter((needle) => needle.value !== oldest);
  }

  /** Adds each variable that looks like a credential, as a server may print any of them. */
  addEnvironment(environment: NodeJS.ProcessEnv): void {
    for (const [name, value = ''] of Object.entries(environment)) if (looksSecret(name, value)) this.add(name, value);
  }

  /** For reports and other text that was derived from live frames. */
  redactText(text: string): string {
    const parts = (this.#replaceValues(Buffer.from(text))?.toString() ?? text).split('…');
    return parts.map((part, at) => (at < parts.length - 1 ? this.#redactCutEnd(part) : part)).join('…');
  }

  /** A quotation may have been cut short in the middle of a secret. */
  #redactCutEnd(text: string): string {
    for (const { spelling, placeholder } of this.#needles) {
      const opening = spelling.slice(0, SHORTEST_SECRET);
      let at = text.indexOf(opening, text.length - spelling.length);
      while (at >= 0 && !spelling.startsWith(text.slice(at))) at = text.indexOf(opening, at + 1);
      if (at >= 0) return `${text.slice(0, at)}${placeholder}`;
    }
    return text;
  }

  /** The bytes to store, when they differ from the frame's. */
  redactFrame({ channel, bytes }: Pick<Frame, 'channel' | 'bytes'>): Uint8Array | undefined {
    if (channel === 'event' && this.#needles.length > 0) {
      const text = toText(bytes);
      const redacted = this.redactText(text);
      return redacted === text ? undefined : Buffer.from(redacted);
    }
    const head = channel === 'head' ? this.#redactHead(bytes) : undefined;
    return this.#needles.length === 0 ? head : (this.#replaceValues(head ?? asBuffer(bytes)) ?? head);
  }

  /** Also learns the credentials in a head, since a tap is told none beforehand. */
  #redactHead(bytes: Uint8Array): Buffer | undefined {
    const { target, headers } = parseHead(toText(bytes));
    for (const [name, value] of new URLSearchParams(target?.split('?')[1])) {
      if (looksSecret(name, value)) this.add(name, value);
    }
    if (!headers.some(([name, value]) => looksSecret(name, value))) return undefined;
    // A head need not be UTF-8. As Latin-1, its other lines keep every byte.
    const [startLine, ...lines] = asBuffer(bytes).toString('latin1').split('\r\n');
    const redacted = lines.filter(Boolean).map((line, position) => {
      const [name, value] = headers[position] as Header;
      if (!looksSecret(name, value)) return line;
      const scheme = /authorization$/i.test(name) ? (/^[A-Za-z]+ +/.exec(value)?.[0] ?? '') : '';
      const pairs = /^set-cookie$/i.test(name) ? value.split(';', 1) : value.split(';');
      if (/cookie$/i.test(name))
        for (const pair of pairs) this.#addCookie(name, pair.slice(pair.indexOf('=') + 1).trim());
      else this.add(name, value.slice(scheme.length));
      return `${line.slice(0, line.indexOf(':'))}: ${scheme}${placeholderFor(name)}`;
    });
    return Buffer.from(`${[startLine, ...redacted].join('\r\n')}\r\n\r\n`, 'latin1');
  }

  #replaceValues(original: Buffer): Buffer | undefined {
    let bytes = original;
    for (const needle of this.#needles) {
      let found = bytes.indexOf(needle.bytes);
      if (found < 0) continue;
      const pieces: Buffer[] = [];
      let from = 0;
      for (; found >= 0; found = bytes.indexOf(needle.bytes, from)) {
        pieces.push(bytes.subarray(from, found), needle.placeholder);
        from = found + needle.bytes.length;
      }
      bytes = Buffer.concat([...pieces, bytes.subarray(from)]);
    }
    return bytes === original ? undefined : bytes;
  }
}
