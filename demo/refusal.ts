/** Both generations of the SDK send an error's `code`, `message` and `data` as they are. */
export function refusal(code: number, message: string, data?: unknown): Error {
  return Object.assign(new Error(message), { code, data });
}

export const invalidParams = (message: string): Error => refusal(-32602, message);

/** Each list of the desk fits one page, so it has never issued a cursor. */
export function onlyPage<Page>(params: { cursor?: string } | undefined, page: Page): Page {
  if (params?.cursor !== undefined) throw invalidParams('Invalid cursor');
  return page;
}
