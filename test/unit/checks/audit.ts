import { Findings } from '#core/analysis/rules/findings.ts';
import { Connection } from '#core/client/connection.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import { Audit, type AuditOptions } from '#core/jobs/audit/audit.ts';
import type { AuditResult } from '#core/jobs/audit/result.ts';
import { Recording } from '#core/trace/recording.ts';

export async function audit(config: ServerConfig, options: AuditOptions & { off?: string[] } = {}) {
  const recording = new Recording();
  const findings = new Findings(recording.model, options);
  try {
    return await new Audit(new Connection(config, recording), findings, options).run();
  } finally {
    findings.close();
    recording.close();
  }
}

export const rulesIn = ({ findings }: AuditResult) => [...new Set(findings.map(({ rule }) => rule))].sort();

export const checkNamed = ({ passes }: AuditResult, name: string) =>
  passes.flatMap(({ checks }) => checks).find((check) => check.name === name);
