import { z } from 'zod';
import type { FailureSummary } from '#core/analysis/rows/describe-failure.ts';
import type { NotificationSummary } from '#core/analysis/rows/describe-notification.ts';
import { LOG_LEVELS } from '#core/protocol/revisions.ts';
import { call, tab } from './call.ts';
import { type RowPage, rowRange } from './page.ts';

interface FeedRow {
  frame: number;
  /** Milliseconds since the trace began. */
  time: number;
  text: string;
}

export type NotificationRow = FeedRow & NotificationSummary;
export type ErrorRow = FeedRow & FailureSummary;

export interface OutputRow extends FeedRow {
  /** The line came on stdout, where only messages belong. */
  stdout: boolean;
}

export interface Feed<Row> extends RowPage<Row> {
  /** How many earlier rows a clear has hidden. */
  cleared: number;
}

export const feedCalls = {
  notificationRows: call({ tab, range: rowRange }).returns<Feed<NotificationRow>>(),
  errorRows: call({ tab, range: rowRange }).returns<Feed<ErrorRow>>(),
  outputRows: call({ tab, range: rowRange }).returns<Feed<OutputRow>>(),
  setLogLevel: call({ tab, level: z.enum(LOG_LEVELS) }).returns(),
};
