import type { JsonObject } from '#core/json/value.ts';
import { LIST_NAMES, LISTS, type Listing, type ListName } from '#core/protocol/catalogue.ts';
import type { Run } from '#core/protocol/run.ts';
import type { Messenger } from './messenger.ts';

export const declares = (run: Run, list: ListName): boolean => Boolean(run.capabilities?.[LISTS[list].capability]);

/** Fetches every page, or until the model finds that the walk cannot end. A newer walk takes over from this one. */
export async function fetchList(client: Messenger, list: ListName, params?: JsonObject): Promise<Listing> {
  const { method } = LISTS[list];
  const state = client.recording.model.catalogue.lists[list];
  let listing: Listing | undefined;
  await client.request(method, params, { onSent: () => (listing = state.latest) });
  while (listing === state.latest && listing?.state === 'loading') {
    await client.request(method, { ...params, cursor: listing.nextCursor });
  }
  return listing as Listing;
}

/** Fetches each list that the server declares. */
export async function fetchCatalogue(client: Messenger, params?: JsonObject): Promise<void> {
  await Promise.all(
    LIST_NAMES.filter((list) => declares(client.run, list)).map((list) => fetchList(client, list, params)),
  );
}
