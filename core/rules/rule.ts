import type { JsonObject } from '#core/json/value.ts';
import type { TraceEvent, Transport } from '#core/protocol/events.ts';
import type { Revision } from '#core/protocol/revisions.ts';
import type { Check } from './check.ts';

/** Least severe first. */
export const LEVELS = ['hint', 'warning', 'error'] as const;
export type Level = (typeof LEVELS)[number];

export const isAtLeast = (level: Level, least: Level): boolean => LEVELS.indexOf(level) >= LEVELS.indexOf(least);

type MessageKind = 'request' | 'notification' | 'result' | 'error';

/**
 * What a handler is called for. A bare kind is a frame that the server is to answer for, and `message` any of the
 * four message kinds; a method narrows it. `sent` is whatever the client sent, irregular or not; `aside` sign-in
 * traffic, redirects and refused credentials. These handlers run as the frame arrives, so they leave to `check.later`
 * any work that grows with it.
 */
type FrameTopic =
  | MessageKind
  | `${MessageKind | 'sent'} ${string}`
  | `event ${TraceEvent['type']}`
  | ('message' | 'batch' | 'invalid' | 'junk' | 'blank' | 'data' | 'head' | 'sent' | 'aside');

/** Objects within a message, wherever they occur. In a large message they are visited later, in slices. */
export type NodeName =
  | 'Annotations'
  | 'Block'
  | 'Capabilities'
  | 'Contents'
  | 'Elicitation'
  | 'Icon'
  | 'InputRequest'
  | 'Listing'
  | 'Meta'
  | 'Page'
  | 'Prompt'
  | 'ReadResult'
  | 'Resource'
  | 'Sampling'
  | 'Template'
  | 'Tool'
  | 'ToolResult';

/** `node` is the object visited, or the message for a frame topic. */
export type Handler = (check: Check, node: JsonObject) => void;
export type Handlers = { [Topic in FrameTopic | NodeName]?: Handler };

export interface Rule {
  id: string;
  level: Level;
  /** The first and last revision that it holds in; by default, all. */
  since?: Revision;
  until?: Revision;
  /** Its level up to and including a revision, where the duty was weaker. */
  earlier?: { until: Revision; level: Level };
  /** The transports that it is about; by default, all. */
  over?: Transport[];
  /** When it fires, as one sentence for the rule reference. */
  summary: string;
  fix: string;
  /** Page and anchor in the newest revision that it holds in, such as `server/resources#capabilities`. */
  spec: string;
  /** About what hosts do with legal or illegal traffic, not about the specification. */
  host?: true;
  /** Only the audit can find it: always, or with `--thorough`. */
  probe?: 'always' | 'thorough';
  /** A server that breaks it does so in every reply, so only the first frame is marked and the rest are counted. */
  habit?: true;
  /** It is sound only when the trace holds the whole of one session. */
  needsHistory?: true;
  /** None when the audit, a shape or another pass reports it. */
  on?: Handlers;
  /** Handlers that keep state or find faults for several rules. They run once, after those of the rules. */
  uses?: Handlers[];
}

export const holdsIn = ({ since, until }: Rule, revision: Revision): boolean =>
  (since === undefined || since <= revision) && (until === undefined || revision <= until);

export const levelIn = ({ level, earlier }: Rule, revision: Revision): Level =>
  earlier && revision <= earlier.until ? earlier.level : level;
