import type { TransportKind } from '#core/protocol/events.ts';
import type { Revision } from '#core/protocol/revisions.ts';

/** Least severe first. */
export const LEVELS = ['hint', 'warning', 'error'] as const;
export type Level = (typeof LEVELS)[number];

export const isAtLeast = (level: Level, least: Level): boolean => LEVELS.indexOf(level) >= LEVELS.indexOf(least);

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

/** What is known of a rule without running it. */
export interface RuleInfo {
  id: string;
  level: Level;
  /** The first and last revision that it holds in; by default, all. */
  since?: Revision;
  until?: Revision;
  /** Its level up to and including a revision, where the duty was weaker. */
  earlier?: { until: Revision; level: Level };
  /** The transports that it is about; by default, all. */
  over?: TransportKind[];
  /** When it fires, as one sentence for the rule reference. */
  summary: string;
  fix: string;
  /** Page and anchor in the newest revision that it holds in, such as `server/resources#capabilities`. */
  spec: string;
  /** About what hosts do with legal or illegal traffic, not about the specification. */
  host?: true;
  /** As an error it leaves a host with nothing to use, so it fails every command, and not just `check` and `test`. */
  fatal?: true;
  /** Only the audit can find it: always, or with `--thorough`. */
  probe?: 'always' | 'thorough';
  /** A server that breaks it does so in every reply, so only the first frame is marked and the rest are counted. */
  habit?: true;
  /** It is sound only when the trace holds the whole of one session. */
  needsHistory?: true;
}

export const appliesIn = ({ since, until }: RuleInfo, revision: Revision): boolean =>
  (since === undefined || since <= revision) && (until === undefined || revision <= until);

export const levelIn = ({ level, earlier }: RuleInfo, revision: Revision): Level =>
  earlier && revision <= earlier.until ? earlier.level : level;
