import type { AsyncEntry } from '@napi-rs/keyring';

// Windows holds 2,560 bytes of UTF-16 in one credential, less than many OAuth tokens need.
// A value is therefore stored in parts, and the first begins with their number.
const PART = process.platform === 'win32' ? /.{1,600}/gsu : /.+/gs;

async function entry(account: string, part: number): Promise<AsyncEntry> {
  if (process.env.SONDE_KEYCHAIN === 'off') throw new Error('SONDE_KEYCHAIN is off.');
  const keyring = await import('@napi-rs/keyring');
  // Without `store`, Linux falls back to the kernel's keyring, which is emptied at a reboot.
  return new keyring.AsyncEntry('Sonde', part === 0 ? account : `${account} ${part}`, {
    linux: { store: 'secret-service' },
  });
}

async function deleteParts(account: string, from: number): Promise<void> {
  for (let part = from; await (await entry(account, part)).deleteCredential(); part++);
}

export async function readPassword(account: string): Promise<string | undefined> {
  const first = await (await entry(account, 0)).getPassword();
  if (!first) return undefined;
  let value = first.slice(first.indexOf(':') + 1);
  for (let part = 1; part < Number.parseInt(first, 10); part++) {
    const next = await (await entry(account, part)).getPassword();
    if (!next) return undefined;
    value += next;
  }
  return value;
}

export async function writePassword(account: string, value: string): Promise<void> {
  const parts = value.match(PART) ?? [''];
  for (const [part, text] of parts.entries()) {
    await (await entry(account, part)).setPassword(part === 0 ? `${parts.length}:${text}` : text);
  }
  await deleteParts(account, parts.length);
}

export const deletePassword = (account: string): Promise<void> => deleteParts(account, 0);
