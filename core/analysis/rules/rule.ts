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

export interface RuleInfo {
  id: string;
  level: Level;
  /** The first and last revision that it applies in; by default, all. */
  since?: Revision;
  until?: Revision;
  /** A lower level, up to and including the last revision in which the requirement was weaker. */
  earlier?: { until: Revision; level: Level };
  /** The transports that it is about; by default, all. */
  over?: TransportKind[];
  /** When it fires, as one sentence for the rule reference. */
  summary: string;
  fix: string;
  /** Page and anchor in the newest revision that it applies in, such as `server/resources#capabilities`. */
  spec: string;
  /** About what hosts do with legal or illegal traffic, not about the specification. */
  host?: true;
  /** The reply is unusable to a host, so as an error it fails every command, not just `check` and `test`. */
  fatal?: true;
  /** Only the audit can find it: always, or with `--thorough`. */
  probe?: 'always' | 'thorough';
  /** For a fault that recurs in every reply: only the first frame is marked, and the rest are counted. */
  markOnce?: true;
  /** It is skipped unless the trace has the session from its start. */
  needsHistory?: true;
}

export const appliesIn = ({ since, until }: RuleInfo, revision: Revision): boolean =>
  (since === undefined || since <= revision) && (until === undefined || revision <= until);

export const levelIn = ({ level, earlier }: RuleInfo, revision: Revision): Level =>
  earlier && revision <= earlier.until ? earlier.level : level;
