import { z } from 'zod';
import type { AuditResult } from '#core/jobs/audit/result.ts';
import { call } from './call.ts';
import { tabId as tab } from './source.ts';

const auditScope = z.object({ thorough: z.boolean(), allRevisions: z.boolean() });
export type AuditScope = z.infer<typeof auditScope>;

export interface AuditView {
  scope: AuditScope;
  state: 'running' | 'done' | 'stopped';
  /** What is being checked now. */
  doing: string;
  result: AuditResult;
}

export const checkCalls = {
  /** Audits a tab's server in a new tab, on connections of its own. The new tab replaces that of an earlier audit. */
  startAudit: call(z.object({ tab, scope: auditScope })).returns<number>(),
  stopAudit: call(z.object({ tab })).returns(),
  /** Null for a tab that is no audit. */
  audit: call(z.object({ tab })).returns<AuditView | null>(),
  /** The report as `sonde check` gives it. */
  auditText: call(z.object({ tab })).returns<string>(),
};
