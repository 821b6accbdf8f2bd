import type { JsonObject } from '#core/base/json/value.ts';
import type { Revision } from './revisions.ts';

/** What an example is filled with: names that the server has listed, or else placeholders. */
export interface ExampleValues {
  revision: Revision;
  clientInfo: JsonObject;
  capabilities: JsonObject;
  uri: string;
  tool: string;
  toolArguments: JsonObject;
  prompt: string;
  promptArguments: JsonObject;
  /** The id of the client's last request. */
  requestId: unknown;
}

export interface Method {
  from: 'client' | 'server' | 'both';
  /** The first and last revision in which the console offers it to the client. */
  since?: Revision;
  until?: Revision;
  /** The parameter that the `Mcp-Name` header mirrors. */
  subject?: string;
  handshake?: true;
  /** The request is answered only when it ends, like a subscription. */
  staysOpen?: true;
  /** It changes nothing, so it may be sent again in a new session. */
  repeatable?: true;
  /** Its result may ask for input, and it may report progress. */
  asks?: true;
  /** Its result is a tool's, which may have `isError`. */
  toolResult?: true;
  /** The client capability that a server needs in order to send it. */
  capability?: string;
  /** Example params and an example client result, for the console. */
  example?(values: ExampleValues): JsonObject;
  exampleResult?: JsonObject;
}

/** From 2026-07-28 on, the client declares an extension by its id. */
export interface Extension {
  id: string;
  methods: Record<string, Method>;
}
