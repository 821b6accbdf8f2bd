import type { JsonObject } from '#core/base/json/value.ts';
import type { Listing } from '#core/protocol/catalogue.ts';
import { declares, LIST_NAMES, LISTS, type ListName } from '#core/protocol/lists.ts';
import type { Messenger } from './messenger.ts';

const MOST_WALKS = 3;
const outcomes = new WeakMap<Listing, Promise<Listing>>();

function walk(client: Messenger, list: ListName, params: JsonObject | undefined, left: number): Promise<Listing> {
  const { method } = LISTS[list];
  const state = client.recording.model.catalogue.lists[list];
  const before = state.latest;
  const first = client.request(method, params);
  const listing = state.latest as Listing;
  const outcome = first.then(async ({ exchange }): Promise<Listing> => {
    while (listing === state.latest && listing.state === 'loading') {
      await client.request(method, { ...params, cursor: listing.nextCursor });
    }
    if (listing.state !== 'loading') return listing;
    // The model follows only the newest walk. Nobody may go on with one that was begun by hand.
    const newer = outcomes.get(state.latest as Listing);
    if (newer || left > 1) return newer ?? walk(client, list, params, left - 1);
    const problem = { cause: 'Other requests kept starting the list again.', frame: exchange.request };
    return { ...listing, state: 'incomplete', problem };
  });
  if (listing !== before) outcomes.set(listing, outcome);
  return outcome;
}

/** Fetches every page, or until the model finds that the walk cannot end. Fetches that overlap get the newest's list. */
export const fetchList = (client: Messenger, list: ListName, params?: JsonObject): Promise<Listing> =>
  walk(client, list, params, MOST_WALKS);

/** Fetches each list that the server declares. */
export async function fetchCatalogue(client: Messenger, params?: JsonObject): Promise<void> {
  await Promise.all(
    LIST_NAMES.filter((list) => declares(client.run, list)).map((list) => fetchList(client, list, params)),
  );
}
