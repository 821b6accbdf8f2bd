import { z } from 'zod';
import type { JsonPath } from '#core/json/value.ts';
import type { Channel, Direction, Kind } from '#core/protocol/frame.ts';
import type { Finding } from '#core/rules/ledger.ts';
import type { Level } from '#core/rules/rule.ts';
import { call } from './call.ts';
import { type Page, rowRange } from './page.ts';
import { frameIndex, tabId as tab } from './source.ts';

/** `paired`: a request and its reply share a row. `messages`: they have one each. `frames`: nothing is left out. */
const grouping = z.enum(['paired', 'messages', 'frames']);
export type Grouping = z.infer<typeof grouping>;

/** Milliseconds since the trace began. */
const timeSpan = z.object({ from: z.number(), to: z.number() });
export type TimeSpan = z.infer<typeof timeSpan>;

const view = z.object({
  tab,
  grouping,
  filter: z.string(),
  span: timeSpan.optional(),
  /** A frame to list even though the grouping, the filter, the span or a clear hides it. */
  pinned: frameIndex.optional(),
});
export type TraceView = z.infer<typeof view>;

/** Its texts are single lines with controls spelled out, but for `method` and `uri`, which are as sent. */
export interface TraceRow {
  frame: number;
  /** The frame of the reply that shares the row, or -1. */
  reply: number;
  /** The frame of the JSON-RPC request that this one is, answers or belongs to, or -1. */
  request: number;
  /** Milliseconds since the trace began. */
  time: number;
  direction: Direction;
  channel: Channel;
  kind: Kind;
  method?: string;
  uri?: string;
  label: string;
  text: string;
  /** Such as `ok`, `-32002`, `pending` or `HTTP 404`. */
  status: string;
  tone?: 'ok' | 'pending' | 'warning' | 'error';
  /** From the request to its end. */
  ms?: number;
  /** Of the reply, when that shares the row. */
  size: number;
  /** Of its severest finding. */
  level?: Level;
}

export interface TracePage extends Page<TraceRow> {
  /** How many frames the trace has, and how many of them a clear hides. */
  frames: number;
  cleared: number;
  /** The share of the trace that has been filtered so far, when that is not all of it. */
  searched?: number;
  /** The row of the frame that was asked about. */
  selected?: number;
  /** The row that is listed only because it is pinned. */
  pinned?: number;
}

/** One half of an exchange, or a frame that stands alone. */
export interface DetailSide {
  title: string;
  /** The frame of its HTTP head. */
  head?: number;
  body?: { frame: number; path: JsonPath; size: number; isJson: boolean; holdsSecret: boolean };
  /** Stands in for a missing body. */
  absence?: string;
}

export interface TraceDetail {
  row: TraceRow;
  /** In plain words: what an error means, why no reply came, what an event was. */
  remark?: string;
  sides: DetailSide[];
  findings: Finding[];
  links: { label: string; frame: number; count?: number }[];
}

export interface FrameText {
  text: string;
  /** It is stored with placeholders for credentials, and the originals are still known. */
  revealable: boolean;
}

export interface Activity extends TimeSpan {
  /** For each equal stretch of the span, how many rows begin in it, and whether any of those failed. */
  rows: number[];
  failed: boolean[];
}

export interface MethodStats {
  method: string;
  count: number;
  errors: number;
  /** Of requests and replies together. */
  bytes: number;
  /** In milliseconds, over the requests that were answered. */
  latency?: { p50: number; p95: number; p99: number; max: number };
}

const statsOrder = z.enum(['method', 'count', 'errors', 'bytes', 'p50', 'p95', 'p99', 'max']);
export type StatsOrder = z.infer<typeof statsOrder>;

export interface FilterCompletion {
  /** The whole filter once it is taken. */
  value: string;
  label: string;
  hint?: string;
}

export const traceCalls = {
  /** On a large trace it gives what has been found so far, and reports a change of `frames` until it is done. */
  traceRows: call(view.extend({ range: rowRange, selected: frameIndex.optional() })).returns<TracePage>(),
  traceActivity: call(view.extend({ stretches: z.number().int().min(1).max(2000) })).returns<Activity>(),
  traceMethods: call(view.extend({ range: rowRange, order: statsOrder })).returns<Page<MethodStats>>(),
  /** The listed messages, or only those of `frames`. Refuses more than Mermaid draws. */
  traceMermaid: call(view.extend({ frames: z.array(frameIndex).optional() })).returns<string>(),
  traceCompletions: call(z.object({ tab, text: z.string(), cursor: z.number().int() })).returns<FilterCompletion[]>(),
  traceDetail: call(z.object({ tab, frame: frameIndex, grouping })).returns<TraceDetail>(),
  /** The start of a frame as text, with placeholders for credentials unless `reveal` is set. */
  traceText: call(z.object({ tab, frame: frameIndex, reveal: z.boolean() })).returns<FrameText>(),
};
