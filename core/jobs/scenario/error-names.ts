import { CODE, notFoundCode } from '#core/protocol/error-codes.ts';
import type { Revision } from '#core/protocol/revisions.ts';

const FIXED = {
  'invalid-params': CODE.invalidParams,
  'invalid-request': CODE.invalidRequest,
  'method-not-found': CODE.methodNotFound,
  'internal-error': CODE.internalError,
};

export const ERROR_NAMES = ['not-found', ...(Object.keys(FIXED) as (keyof typeof FIXED)[])] as const;
export type ErrorName = (typeof ERROR_NAMES)[number];

/** An unknown tool or prompt is -32602 in every revision; only the code of a missing resource changed. */
export function codeNamed(name: ErrorName, method: string, revision: Revision | undefined): number {
  if (name !== 'not-found') return FIXED[name];
  return method.startsWith('resources/') ? notFoundCode(revision) : CODE.invalidParams;
}
