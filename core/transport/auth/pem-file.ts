import { expandTilde, readUserFile } from '#core/base/user-file.ts';

/** Reads a PEM file, which must hold a `wanted` block. An error names the file and the cause. */
export async function readPem(path: string, wanted: 'CERTIFICATE' | 'PRIVATE KEY'): Promise<string> {
  const what = wanted.toLowerCase();
  const text = await readUserFile(expandTilde(path)).catch((error: Error) => {
    // A file that is not text is most likely DER or PKCS #12.
    if (error.cause instanceof TypeError) return '';
    throw error;
  });
  if (!new RegExp(`-----BEGIN [A-Z ]*${wanted}-----`).test(text)) {
    throw new Error(`${path} holds no ${what} in PEM form. A DER or PKCS #12 file can be converted with openssl.`);
  }
  if (wanted === 'PRIVATE KEY' && /BEGIN ENCRYPTED|Proc-Type: 4,ENCRYPTED/.test(text)) {
    throw new Error(`The ${what} in ${path} has a passphrase. Give a copy without one (openssl pkey).`);
  }
  return text;
}
