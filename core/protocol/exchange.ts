import type { JsonObject, JsonPath } from '#core/base/json/value.ts';
import type { Run } from './run.ts';

/** `error`: a JSON-RPC error came. `lost`: no reply can come any more. `resent`: another exchange took over. */
export type ExchangeState = 'pending' | 'ok' | 'error' | 'lost' | 'cancelled' | 'resent';

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

/** A request, from either side, and what became of it. */
export interface Exchange {
  /** Its position among the trace's exchanges. */
  ordinal: number;
  run: Run;
  direction: 'out' | 'in';
  id: unknown;
  method: string;
  subject: string | undefined;
  /** Dropped once it is settled, to save memory; read the frame then. */
  params: JsonObject | undefined;
  /** Frame numbers. `response` and `end` are -1 until there is one; `end` is the frame that settled it. */
  request: number;
  response: number;
  end: number;
  /** Where the reply lies in its frame: empty, but in a batch. */
  responsePath: JsonPath;
  stream: number;
  /** Those of the request frame; `probe` is also set on any `server/discover` that detects the revision. */
  flags: number;
  state: ExchangeState;
  /** The HTTP status of its response. */
  status: number | undefined;
  /** It never reached the server: DNS, TCP or TLS failed. */
  unsent: boolean;
  /** The error code as sent, when it is a number. */
  code: number | undefined;
  /** The error's message, or why it was lost. */
  cause: string | undefined;
  /** The result has `isError`. */
  toolError: boolean;
  /** The result asks for input, so another round follows. */
  interim: boolean;
  progress: Progress | undefined;
  /** The attempt or round that this one carries on. */
  continues: Exchange | undefined;
  /** The last exchange before it, of the same method and subject, that gave a final result. */
  earlier: Exchange | undefined;
}
