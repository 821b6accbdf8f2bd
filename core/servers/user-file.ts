import { readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { formatSize, messageOf } from '#core/text/display.ts';

/** `~/.claude.json` keeps its history beside its servers, and can reach tens of megabytes. */
export const LARGEST_USER_FILE = 64_000_000;

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EACCES: 'permission is denied',
  EISDIR: 'it is a folder',
};

export const expandTilde = (path: string): string => path.replace(/^~(?=$|[\\/])/, () => homedir());

/** A UTF-8 file that a person edits, without its byte-order mark and with plain line feeds. */
export async function readUserFile(path: string): Promise<string> {
  try {
    const { size } = await stat(path);
    if (size > LARGEST_USER_FILE) throw new Error(`it is larger than the limit of ${formatSize(LARGEST_USER_FILE)}`);
    return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path)).replace(/\r\n?/g, '\n');
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    const reason = code === 'ERR_ENCODING_INVALID_ENCODED_DATA' ? 'it is not UTF-8; save it as UTF-8' : REASONS[code];
    throw new Error(`Cannot read ${path}: ${reason ?? messageOf(error)}.`, { cause: error });
  }
}
