import { z } from 'zod';
import { LOG_LEVELS } from '#core/protocol/revisions.ts';
import { call } from './call.ts';
import { type Page, rowRange } from './page.ts';
import { tabId as tab } from './source.ts';

interface FeedRow {
  frame: number;
  /** Milliseconds since the trace began. */
  time: number;
  text: string;
}

export interface NotificationRow extends FeedRow {
  /** The method without `notifications/`, or a log message's level. */
  label: string;
  tone?: 'warning' | 'error';
  uri?: string;
}

export interface ErrorRow extends FeedRow {
  kind: 'rpc' | 'tool' | 'lost' | 'connection';
  /** As sent. */
  code?: string;
  name: string;
  meaning?: string;
  /** The method and what it was about. */
  request?: string;
}

export interface OutputRow extends FeedRow {
  /** It came on stdout, where only messages belong. */
  stdout: boolean;
}

export interface Feed<Row> extends Page<Row> {
  /** How many earlier rows a clear has hidden. */
  cleared: number;
}

const feed = z.object({ tab, range: rowRange });

export const feedCalls = {
  notificationRows: call(feed).returns<Feed<NotificationRow>>(),
  errorRows: call(feed).returns<Feed<ErrorRow>>(),
  outputRows: call(feed).returns<Feed<OutputRow>>(),
  setLogLevel: call(z.object({ tab, level: z.enum(LOG_LEVELS) })).returns(),
};
