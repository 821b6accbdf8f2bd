/** `essence` is `type/subtype` in lower case, or empty when no type was declared. */
export function parseMediaType(declared = ''): { essence: string; charset?: string } {
  return {
    essence: (declared.split(';', 1)[0] as string).trim().toLowerCase(),
    charset: /;\s*charset\s*=\s*"?([^";\s]+)/i.exec(declared.slice(0, 1000))?.[1]?.toLowerCase(),
  };
}

export const isJsonType = (essence: string): boolean => /[/+]json$/.test(essence);

export const isTextType = (essence: string): boolean =>
  /^text\/|[/+](x-)?(json|ndjson|jsonl|xml|yaml|toml|javascript|typescript|sql|sh|graphql)$/.test(essence);

const SAMPLE = 4096;

/** Whether the bytes start with valid UTF-8 that has no control character unknown in text. */
export function looksLikeText(bytes: Uint8Array): boolean {
  const sample = bytes.subarray(0, SAMPLE);
  if (sample.some((byte) => byte < 0x07)) return false;
  try {
    new TextDecoder('utf-8', { fatal: true }).decode(sample, { stream: bytes.length > SAMPLE });
    return true;
  } catch {
    return false;
  }
}
