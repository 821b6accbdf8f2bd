import { type Report, tallyOf } from './report.ts';

/** The report with its totals. `more` adds a command's own members, which come first. */
export const jsonReport = (report: Report, more: object = {}): string =>
  JSON.stringify({ ...more, ...tallyOf(report.suites), ...report }, (key, value) =>
    key === 'durationMs' && typeof value === 'number' ? Math.round(value * 10) / 10 : value,
  );
