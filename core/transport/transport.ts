import type { JsonObject } from '#core/base/json/value.ts';

export interface Outgoing {
  bytes: Uint8Array;
  flags: number;
  /** The parsed bytes, if they are a message. HTTP mirrors parts of it into headers. */
  message?: JsonObject;
  /** Added to the usual HTTP headers, or replacing them; null leaves one out. */
  headers?: Record<string, string | null>;
}

export interface Sent {
  frame: number;
  /** Settles once the server has taken the message, or cannot. It never rejects. */
  delivered: Promise<void>;
  /** Closes the message's own stream, on a transport that has one. */
  abort?: () => void;
}

/** Carries bytes and records them. Replies reach the client through the trace. */
export interface Transport {
  /** Rejects with a message for the user. */
  open(): Promise<void>;
  send(outgoing: Outgoing): Sent;
  close(): Promise<void>;
}
