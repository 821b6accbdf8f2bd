import { fetchList } from '#core/client/lists.ts';
import { LIST_NAMES, type ListName, listOfMethod } from '#core/protocol/lists.ts';
import { hasOnly, type Operation } from './operation.ts';

export const list: Operation<{ list: ListName }> = {
  name: 'list',
  schema: ({ z }) => ({ list: z.enum(LIST_NAMES).describe('Fetches every page of a list.') }),
  async run({ list: name }, { connection, options, withMeta }) {
    const listing = await fetchList(connection, name, { ...options, params: withMeta() });
    const { last: exchange, problem } = listing;
    if (!problem) return { exchange, listing };
    return {
      exchange,
      listing,
      lost: { reason: 'malformed', problem: `${exchange.method} is incomplete. ${problem.cause}` },
    };
  },
  recover(method, params) {
    const name = listOfMethod(method);
    return name && hasOnly(params) ? { list: name } : undefined;
  },
};
