import type { JsonObject } from '#core/base/json/value.ts';
import type { Listing } from '#core/protocol/catalogue.ts';
import { LISTS, type ListName } from '#core/protocol/lists.ts';
import type { Messenger, RequestOptions } from './messenger.ts';

const MAX_WALKS = 3;

export interface ListOptions extends Pick<RequestOptions, 'flags' | 'timeoutMs'> {
  params?: JsonObject;
  onPage?(listing: Listing): void;
}

const walks = new WeakMap<Listing, Promise<Listing>>();

/** Fetches every page, unless the model finds a loop. Of fetches that overlap, all give the newest one's listing. */
export function fetchList(
  client: Messenger,
  list: ListName,
  options: ListOptions = {},
  tries = MAX_WALKS,
): Promise<Listing> {
  const { method } = LISTS[list];
  const { params, flags, timeoutMs, onPage } = options;
  const state = client.recording.model.catalogue.lists[list];
  const before = state.latest;
  const first = client.request(method, params, { flags, timeoutMs });
  const listing = state.latest as Listing;
  const walk = first.then(async ({ exchange }): Promise<Listing> => {
    while (listing === state.latest && listing.state === 'loading') {
      onPage?.(listing);
      await client.request(method, { ...params, cursor: listing.nextCursor }, { flags, timeoutMs });
    }
    if (listing.state !== 'loading') return listing;
    // The model follows only the newest walk. If the console began that one, nothing fetches its further pages.
    const newer = walks.get(state.latest as Listing);
    if (newer || tries > 1) return newer ?? fetchList(client, list, options, tries - 1);
    const problem = { cause: 'Other requests kept starting the list again.', frame: exchange.request };
    return { ...listing, state: 'incomplete', problem };
  });
  if (listing !== before) walks.set(listing, walk);
  return walk;
}

/** The listing that this connection has or is fetching. None after a failure or a `list_changed`. */
export function currentList(client: Messenger, list: ListName): Listing | Promise<Listing> | undefined {
  const { latest, stale } = client.recording.model.catalogue.lists[list];
  if (stale || latest?.last.run !== client.run) return undefined;
  return latest.state === 'complete' ? latest : latest.state === 'loading' ? walks.get(latest) : undefined;
}
