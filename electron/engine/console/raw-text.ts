import { isUtf8 } from 'node:buffer';

// Any bytes as text that a person can edit. `\xNN` is the only escape, since JSON has no use for it.

/** A doubled backslash is passed over, so that the JSON string "C:\\x64" stays what it is. */
const ESCAPE = /\\\\|\\x([0-9a-fA-F]{2})/g;
const UNSEEN = /(?!\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u;

export function bytesOfRawText(text: string): Buffer {
  const pieces: Buffer[] = [];
  let done = 0;
  for (const { 0: whole, 1: hex, index } of text.matchAll(ESCAPE)) {
    if (hex === undefined) continue;
    pieces.push(Buffer.from(text.slice(done, index)), Buffer.from(hex, 'hex'));
    done = index + whole.length;
  }
  return Buffer.concat([...pieces, Buffer.from(text.slice(done))]);
}

export function rawTextOf(bytes: Uint8Array): string {
  const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
  const text = Buffer.from(bytes).toString(encoding);
  if (encoding === 'utf8' && !UNSEEN.test(text) && !text.includes('\\x')) return text;
  const special = encoding === 'utf8' ? new RegExp(`\\\\|${UNSEEN.source}`, 'gu') : /[^\n -[\]-~]/g;
  return text.replace(special, (found) => Buffer.from(found, encoding).toString('hex').replace(/../g, '\\x$&'));
}
