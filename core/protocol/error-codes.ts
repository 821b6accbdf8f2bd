import { isModern, type Revision } from './revisions.ts';

export const CODE = {
  parseError: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internalError: -32603,
  resourceNotFound: -32002,
  headerMismatch: -32020,
  missingCapability: -32021,
  unsupportedVersion: -32022,
  urlElicitationRequired: -32042,
} as const;

export interface ErrorMeaning {
  name: string;
  meaning: string;
}

export const notFoundCode = (revision: Revision | undefined): number =>
  isModern(revision) ? CODE.invalidParams : CODE.resourceNotFound;

const STANDARD = new Map<number, [name: string, meaning: string]>([
  [CODE.parseError, ['Parse error', 'The server could not read the message as JSON.']],
  [CODE.invalidRequest, ['Invalid request', 'The server did not take the message for a valid request at this point.']],
  [CODE.methodNotFound, ['Method not found', 'The server has no handler for this method.']],
  [
    CODE.invalidParams,
    ['Invalid params', 'The server refused the parameters, or does not know the name or cursor in them.'],
  ],
  [CODE.internalError, ['Internal error', 'The server claims that it broke. Its output may say where.']],
]);

const MODERN = new Map<number, [name: string, meaning: string]>([
  [CODE.headerMismatch, ['Header mismatch', 'An Mcp-* or version header is missing, or differs from the body.']],
  [
    CODE.missingCapability,
    ['Missing client capability', 'The request needs a capability that the client did not declare.'],
  ],
  [
    CODE.unsupportedVersion,
    ['Unsupported protocol version', 'The server does not speak this revision; data.supported lists those it does.'],
  ],
]);

function explainReadError(code: number, revision: Revision | undefined): ErrorMeaning | undefined {
  const rule = `In ${revision ?? 'revisions up to 2025-11-25'} a missing resource is ${notFoundCode(revision)}`;
  if (code === CODE.internalError) {
    return { name: 'Internal error', meaning: `The server claims that it broke. ${rule}.` };
  }
  if (code !== CODE.invalidParams) return undefined;
  return isModern(revision)
    ? { name: 'Resource not found (invalid params)', meaning: `${rule}; the code also covers a malformed URI.` }
    : {
        name: 'Invalid params',
        meaning: `The URI was refused or does not exist, or its handler threw. ${rule}; -32602 takes that meaning from 2026-07-28.`,
      };
}

export function explainError(
  code: number | undefined,
  method: string | undefined,
  revision: Revision | undefined,
): ErrorMeaning {
  if (code === undefined || !Number.isInteger(code)) {
    return { name: 'Malformed error', meaning: 'An error must have an integer code.' };
  }
  const ofRead = method === 'resources/read' ? explainReadError(code, revision) : undefined;
  if (ofRead) return ofRead;
  if (code === CODE.resourceNotFound) {
    const meaning = isModern(revision)
      ? `Earlier revisions use this code for a missing resource. ${revision} bans it and uses -32602.`
      : `The server has no resource at this URI. This is the right code up to 2025-11-25; from 2026-07-28 it is -32602.`;
    return { name: 'Resource not found', meaning };
  }
  if (code === CODE.urlElicitationRequired) {
    const meaning = 'The user must first visit the address in data.elicitations. Only 2025-11-25 has this code.';
    return { name: 'URL elicitation required', meaning };
  }
  const known = STANDARD.get(code) ?? (revision && !isModern(revision) ? undefined : MODERN.get(code));
  if (known) return { name: known[0], meaning: known[1] };
  const expected = method === 'resources/read' ? ` A missing resource would be ${notFoundCode(revision)}.` : '';
  return code <= -32000 && code >= -32768
    ? {
        name: 'Server error',
        meaning: `A code in JSON-RPC's reserved range, with no meaning in this revision.${expected}`,
      }
    : { name: 'Application error', meaning: `A code of the server's own choosing.${expected}` };
}
