import type { ExchangeView, ReadItem } from '#core/contract/requests.ts';
import { arrayAt, at, stringAt } from '#core/json/value.ts';
import { silenceHint } from '#core/protocol/causes.ts';
import { explainError } from '#core/protocol/error-codes.ts';
import type { Exchange } from '#core/protocol/exchange.ts';
import { DEFAULT_TIMEOUT_MS } from '#core/protocol/limits.ts';
import { oneLine } from '#core/text/display.ts';
import type { Tab } from './tab.ts';

const shown = (text: string | undefined): string | undefined => text && oneLine(text, 500);

const itemsIn = (result: unknown): ReadItem[] | undefined =>
  arrayAt(result, 'contents')?.map((item) => ({
    uri: shown(stringAt(item, 'uri')),
    mimeType: shown(stringAt(item, 'mimeType')),
  }));

function readDetails(tab: Tab, exchange: Exchange, withEarlier: boolean): Partial<ExchangeView> {
  const resultOf = ({ response, responsePath }: Exchange): unknown =>
    at(tab.trace.message(response), ...responsePath, 'result');
  const result = resultOf(exchange);
  const { earlier } = exchange;
  return {
    items: itemsIn(result),
    ttlMs: shown(JSON.stringify(at(result, 'ttlMs'))),
    cacheScope: shown(stringAt(result, 'cacheScope')),
    earlier:
      earlier && withEarlier
        ? { response: earlier.response, responsePath: earlier.responsePath, items: itemsIn(resultOf(earlier)) ?? [] }
        : undefined,
  };
}

/** A read is compared with the one before when something may have changed it: an update, or a restart. */
const invitesComparison = (tab: Tab, { subject, earlier, run }: Exchange): boolean =>
  earlier?.run !== run || Boolean(tab.trace.model.watches.byUri.get(subject ?? '')?.updates);

const reads = new WeakMap<Exchange, Partial<ExchangeView>>();

export function viewExchange(tab: Tab, exchange: Exchange): ExchangeView {
  const { frames } = tab.trace.model;
  const { request, response, end, responsePath, method, subject, state, code, cause, toolError, interim, progress } =
    exchange;
  const config = tab.connection?.config;
  if (method === 'resources/read' && state === 'ok' && !reads.has(exchange)) {
    reads.set(exchange, readDetails(tab, exchange, invitesComparison(tab, exchange)));
  }
  return {
    ...{ request, response, end, responsePath, method, subject, state, code, cause, toolError, interim, progress },
    status: exchange.status,
    ms: response < 0 ? undefined : frames.times.get(response) - frames.times.get(request),
    size: response < 0 ? undefined : frames.sizes.get(response),
    meaning: state === 'error' ? explainError(code, method, exchange.run.revision) : undefined,
    hint: state === 'pending' ? silenceHint(exchange) : undefined,
    limits: config && { idle: config.timeoutMs ?? DEFAULT_TIMEOUT_MS, total: config.totalTimeoutMs ?? 0 },
    ...reads.get(exchange),
  };
}
