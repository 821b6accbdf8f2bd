import { sourceAt } from '#core/base/json/scan.ts';
import type { JsonObject, JsonPath } from '#core/base/json/value.ts';
import type { Exchange } from '#core/protocol/exchange.ts';
import type { Trace } from '#core/trace/trace.ts';

/** How a request ended: see `exchange.state`, and `exchange.cause` for why it failed. */
export interface Reply {
  exchange: Exchange;
  /** The reply, when the state is `ok` or `error`. */
  message: JsonObject | undefined;
}

/** The bytes, as sent, of a value in the reply to `exchange`. */
export const replySource = (trace: Trace, exchange: Exchange, ...path: JsonPath): Uint8Array | undefined =>
  exchange.response < 0 ? undefined : sourceAt(trace.payload(exchange.response), [...exchange.responsePath, ...path]);

/** There is no connection to send on. */
export class ConnectionError extends Error {}

/** No connection was tried, since a variable or file that the settings name is missing. */
export class SettingsError extends ConnectionError {}
