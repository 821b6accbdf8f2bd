import { arrayAt, isObject, type JsonObject } from '#core/base/json/value.ts';
import { LIMITS } from '#core/protocol/limits.ts';
import { changeNoticeOf, forEachList, LISTS, type ListName, listOfMethod } from '#core/protocol/lists.ts';
import type { Job } from '../backlog.ts';
import type { Check, RuleHandlers } from '../check.ts';
import { keptPer } from '../state.ts';
import { quote } from '../wording.ts';

/** The pages so far of the newest walk through a list, as far as the checks have come. */
export interface Walk {
  /** By URI, template or name. */
  entries: Map<string, JsonObject>;
  /** It began at the first page. */
  fromStart: boolean;
  /** It began at the first page and reached the last. */
  complete: boolean;
  /** The frame of its last page, and the cursor that the page gave. */
  frame: number;
  nextCursor: unknown;
}

const DUPLICATE_RULES: Partial<Record<ListName, string>> = {
  resources: 'resources/uri-duplicate',
  resourceTemplates: 'resources/uri-duplicate',
  tools: 'tools/name-duplicate',
  prompts: 'prompts/name-duplicate',
};

export const walksOf = keptPer((): Partial<Record<ListName, Walk>> => ({}));

/** The catalogue's reason, when this page is the one that shows the walk to be endless. */
export function loopShownBy({ parsed, model }: Check): string | undefined {
  const list = listOfMethod(parsed.method);
  const listing = list && model.catalogue.lists[list].latest;
  if (listing?.problem?.frame !== parsed.index || listing.pages.at(-1)?.frame !== parsed.index) return undefined;
  const withinLimits = listing.pages.length < LIMITS.pages && listing.entries.length < LIMITS.listEntries;
  return withinLimits && listing.nextCursor !== undefined ? listing.problem.cause : undefined;
}

function* addPage(check: Check, list: ListName, page: JsonObject): Job {
  const walks = walksOf(check.conversation);
  const cursor = check.asked?.cursor;
  const last = walks[list];
  const goesOn = last && cursor !== undefined && cursor === last.nextCursor;
  const { entries, fromStart } = goesOn
    ? last
    : { entries: new Map<string, JsonObject>(), fromStart: cursor === undefined };
  const sent = arrayAt(page, list);
  const complete = fromStart && sent !== undefined && (page.nextCursor ?? null) === null;
  walks[list] = { entries, fromStart, complete, frame: check.parsed.index, nextCursor: page.nextCursor };
  if (!sent || loopShownBy(check)) return;

  let onThisPage: Set<unknown> | undefined;
  for (let position = 0; position < sent.length; position++) {
    if (position % 2048 === 2047) yield;
    const entry = sent[position];
    const key = isObject(entry) ? entry[LISTS[list].key] : undefined;
    if (typeof key !== 'string') continue;
    const first = entries.get(key);
    if (!first) {
      entries.set(key, entry as JsonObject);
      continue;
    }
    onThisPage ??= new Set(sent);
    check.path.push(list, position);
    if (onThisPage.has(first)) check.reportAs(DUPLICATE_RULES[list] as string, () => `${quote(key)} is listed twice.`);
    else
      check.reportAs('pagination/duplicate-across-pages', () => `${quote(key)} is on two pages of one list.`, {
        cause: list,
      });
    check.path.length -= 2;
  }
  if (complete) check.visit('Listing', page);
}

const indexOf = (list: ListName): RuleHandlers => ({
  Page(check, page) {
    if (check.parsed.method === LISTS[list].method) check.later(addPage, list, page);
  },
  [`notification ${changeNoticeOf(list)}`]: (check: Check) => {
    walksOf(check.conversation)[list] = undefined;
  },
});

/** Each keeps the entries of one list by their key, reports those that repeat, and visits `Listing` at its end. */
export const listed = forEachList(indexOf);
