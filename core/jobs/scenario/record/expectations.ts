import { isMap } from '#core/base/json/exact-values.ts';
import { arrayAt, at, type JsonObject, stringAt } from '#core/base/json/value.ts';
import { keyOf, LISTS, type ListName } from '#core/protocol/lists.ts';
import { quotedForPattern } from '../match.ts';
import { itemSubject } from '../subjects.ts';
import { verbatim } from '../variables.ts';

// What to expect of a reply like the recorded one: enough to notice a change, and nothing that differs by itself.

const LONGEST_TEXT = 2000;
const EXCERPT = 80;
const MOST_ITEMS = 20;
const SAMPLED_ITEMS = 3;
const MOST_MEMBERS = 40;
const MOST_LISTED = 50;
/** Past this many values, a reply's further members are left out. */
const MOST_VALUES = 300;
const DAY_MS = 86_400_000;

/** Each finds text that will be different next time, and is what to expect in its place. */
const VOLATILE: [found: RegExp, pattern: string][] = [
  [/\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?/, String.raw`\d{4}-\d\d-\d\d.[\d:.]+`],
  [/\b\d\d?:\d\d:\d\d(?:\s[AP]M)?/, String.raw`[\d:]+(?:\s[AP]M)?`],
  [/[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}/, String.raw`[\da-fA-F-]{36}`],
  [/\[redacted:[\w.-]+\]/, '.+'],
];
const ANY_VOLATILE = new RegExp(`(${VOLATILE.map(([{ source }]) => source).join('|')})`);

/** Describes the values of one reply. `recordedAt` is in epoch milliseconds. */
export class Expectations {
  readonly #recordedAt: number;
  readonly #redact: (text: string) => string;
  #left = MOST_VALUES;

  constructor(recordedAt: number, redact: (text: string) => string) {
    this.#recordedAt = recordedAt;
    this.#redact = redact;
  }

  #ofText(given: string): unknown {
    const text = this.#redact(given);
    const parts = text.slice(0, 2 * LONGEST_TEXT).split(ANY_VOLATILE);
    if (text.length > LONGEST_TEXT) {
      const steady = parts.find((part, index) => index % 2 === 0 && part.trim() !== '') ?? '';
      return steady ? { $contains: verbatim([...steady].slice(0, EXCERPT).join('')) } : { $pattern: '.' };
    }
    if (parts.length === 1) return verbatim(text);
    const patternOf = (part: string, index: number): string | undefined =>
      index % 2 === 0 ? quotedForPattern(part) : VOLATILE.find(([found]) => found.test(part))?.[1];
    return { $pattern: `^${parts.map(patternOf).join('')}$` };
  }

  of(value: unknown): unknown {
    this.#left--;
    if (typeof value === 'string') return this.#ofText(value);
    if (typeof value === 'number') {
      const isClock = [value, value * 1000].some((ms) => Math.abs(ms - this.#recordedAt) < DAY_MS);
      return isClock ? { $schema: { type: 'number' } } : value;
    }
    if (Array.isArray(value)) {
      if (value.length > 0 && this.#left < 0) return { $length: value.length };
      if (value.length <= MOST_ITEMS) return value.map((item) => this.of(item));
      return { $length: value.length, $contains: value.slice(0, SAMPLED_ITEMS).map((item) => this.of(item)) };
    }
    if (!isMap(value)) return value;
    const isSteady = (key: string): boolean => key !== '__proto__' && !ANY_VOLATILE.test(this.#redact(key));
    const members = Object.entries(value).filter(([key]) => isSteady(key));
    if (members.length === 0) return Object.keys(value).length > 0 ? { $schema: { type: 'object' } } : { $exact: {} };
    const kept = members.slice(0, this.#left < 0 ? 1 : MOST_MEMBERS);
    return Object.fromEntries(kept.map(([key, each]) => [key.startsWith('$') ? `$${key}` : key, this.of(each)]));
  }

  /** Of those members that are there; nothing when there is none. */
  ofMembers(value: unknown, names: string[]): JsonObject | undefined {
    const present = names.filter((name) => at(value, name) !== undefined);
    return present.length > 0 ? Object.fromEntries(present.map((name) => [name, this.of(at(value, name))])) : undefined;
  }

  /** Of a resource's contents item or a content block. */
  ofItem(item: unknown, labels = ['mimeType']): JsonObject | undefined {
    const subject = itemSubject(item);
    const text = stringAt(item, 'text');
    const json = text === undefined ? undefined : at(subject, 'json');
    const isSteady = text === undefined || (text.length > LONGEST_TEXT && !ANY_VOLATILE.test(this.#redact(text)));
    const body = isMap(json) || Array.isArray(json) ? ['json'] : isSteady ? ['size', 'sha256'] : ['text'];
    return this.ofMembers(subject, [...labels, ...body]);
  }

  #ofItems(items: unknown[], labels: string[]): unknown {
    if (items.length > MOST_ITEMS) return { $length: items.length };
    return items.map((item) => this.ofItem(item, labels) ?? this.of(item));
  }

  ofRead(result: unknown): JsonObject | undefined {
    const contents = arrayAt(result, 'contents');
    if (contents?.length === 1) return this.ofItem(contents[0]);
    return contents && { contents: this.#ofItems(contents, ['uri', 'mimeType']) };
  }

  ofCall(result: unknown): JsonObject | undefined {
    const content = arrayAt(result, 'content');
    const structured = at(result, 'structuredContent');
    let body: JsonObject | undefined;
    if (structured !== undefined) body = { structuredContent: this.of(structured) };
    else if (
      content?.length === 1 &&
      at(content, 0, 'type') === 'text' &&
      (stringAt(content, 0, 'text') ?? '').length <= LONGEST_TEXT
    )
      body = this.ofItem(content[0], []);
    else body = content && { content: this.#ofItems(content, ['type', 'uri', 'mimeType']) };
    return at(result, 'isError') === true ? { isError: true, ...body } : body;
  }

  ofPrompt(result: unknown): JsonObject | undefined {
    const messages = arrayAt(result, 'messages')?.map((message) => ({
      role: at(message, 'role') ?? null,
      content: Object.fromEntries(
        ['type', 'text'].flatMap((name) => {
          const value = at(message, 'content', name);
          return value === undefined ? [] : [[name, value]];
        }),
      ),
    }));
    return this.ofMembers({ messages }, ['messages']);
  }

  /** The order of a list is the server's own business, and it may grow. */
  ofList(list: ListName, result: unknown): JsonObject {
    const keys = (arrayAt(result, list) ?? []).flatMap((entry) => keyOf(list, entry) ?? []).slice(0, MOST_LISTED);
    return { [list]: keys.length > 0 ? { $contains: keys.map((key) => ({ [LISTS[list].key]: this.of(key) })) } : [] };
  }
}
