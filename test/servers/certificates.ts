import { execFileSync } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Throw-away certificates, made with openssl: an authority, what it signed, and some that nobody did. */
export function makeCertificates() {
  const folder = mkdtempSync(join(tmpdir(), 'sonde certificates '));
  function make(name: string, hosts: string | undefined, authority?: { certFile: string; keyFile: string }) {
    const [certFile, keyFile] = [join(folder, `${name}.pem`), join(folder, `${name}.key`)];
    const args = [
      ...['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-days', '2'],
      ...['-subj', `/CN=${name}`, '-out', certFile, '-keyout', keyFile],
      ...(hosts ? ['-addext', `subjectAltName=${hosts}`, '-addext', 'basicConstraints=CA:FALSE'] : []),
      ...(authority ? ['-CA', authority.certFile, '-CAkey', authority.keyFile] : []),
    ];
    execFileSync('openssl', args, { stdio: 'pipe' });
    const [cert, key] = [readFileSync(certFile, 'utf8'), readFileSync(keyFile, 'utf8')];
    return { certFile, keyFile, cert, key, fingerprint: new X509Certificate(cert).fingerprint256 };
  }
  const authority = make('Test authority', undefined);
  return {
    folder,
    authority,
    server: make('server', 'IP:127.0.0.1,DNS:notes.test', authority),
    otherName: make('other name', 'DNS:other.test', authority),
    client: make('client', 'DNS:client.test', authority),
    selfSigned: make('self-signed', 'IP:127.0.0.1'),
    remove: () => rmSync(folder, { recursive: true }),
  };
}
