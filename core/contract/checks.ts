import { z } from 'zod';
import type { Transport } from '#core/protocol/events.ts';
import type { Revision } from '#core/protocol/revisions.ts';
import type { Finding } from '#core/rules/findings.ts';
import { call } from './call.ts';
import { tabId as tab } from './source.ts';

export interface CheckResult {
  name: string;
  /** False when it could not be made. */
  checked: boolean;
  /** What was tried, or why it was not. */
  message?: string;
  /** Where its traffic begins, if it had any. */
  frame?: number;
  durationMs: number;
  /** The ids of the findings that first showed during it. */
  findings: number[];
}

/** The checks in one revision. */
export interface AuditPass {
  /** None when no connection was made. */
  revision?: Revision;
  /** How the server turned the revision down. */
  unspoken?: string;
  checks: CheckResult[];
}

export interface AuditResult {
  server: string;
  transport: Transport;
  /** Newest first. */
  passes: AuditPass[];
  findings: Finding[];
  /** Why the server could not be reached, at the start or later. */
  failure?: string;
  durationMs: number;
}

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
