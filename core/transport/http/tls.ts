import { X509Certificate } from 'node:crypto';
import { isIP, type Socket } from 'node:net';
import tls from 'node:tls';
import { messageOf, oneLine } from '#core/base/display.ts';
import type { HttpConfig } from '#core/config/server-config.ts';
import { readPem } from '../auth/pem-file.ts';
import { type DialLimits, stageOf } from './dial.ts';
import { type Certificate, handshakeFailure, NetworkFailure } from './network-failure.ts';
import { hostOf } from './route.ts';

type TlsSettings = NonNullable<HttpConfig['tls']>;

/** `getCACertificates` exists from Node 22.15. */
const canReadSystemCas = (): boolean => typeof tls.getCACertificates === 'function';

const defaultCas = (): readonly string[] =>
  canReadSystemCas()
    ? [...new Set([...tls.getCACertificates(), ...tls.getCACertificates('system')])]
    : tls.rootCertificates;

let defaultContext: tls.SecureContext | undefined;

async function contextOf({ caFile, certFile, keyFile, fingerprint }: TlsSettings): Promise<tls.SecureContext> {
  if (!caFile && !certFile && !keyFile && !fingerprint) {
    defaultContext ??= tls.createSecureContext({ ca: canReadSystemCas() ? [...defaultCas()] : undefined });
    return defaultContext;
  }
  if (keyFile && !certFile) throw new Error('A client key needs its certificate.');
  const own = caFile ? [await readPem(caFile, 'CERTIFICATE')] : [];
  const cert = certFile && (await readPem(certFile, 'CERTIFICATE'));
  const key = certFile && (await readPem(keyFile || certFile, 'PRIVATE KEY'));
  try {
    // OpenSSL silently skips an authority that it cannot parse.
    for (const authority of own) new X509Certificate(authority);
    // Loading the usual authorities takes tens of milliseconds, and a fingerprint needs none.
    return tls.createSecureContext({ ca: fingerprint ? own : [...defaultCas(), ...own], cert, key });
  } catch (error) {
    const files = [caFile, certFile, keyFile].filter(Boolean).join(', ');
    throw new Error(`The certificates cannot be used (${files}): ${messageOf(error)}.`);
  }
}

/** Takes what openssl and browsers print, in either case and with or without separators. */
function hexOf(fingerprint: string): string {
  const hex = fingerprint.replace(/^\s*sha-?256(?: fingerprint)?[=:]|[\s:]/gi, '').toUpperCase();
  if (/^[\dA-F]{64}$/.test(hex)) return hex;
  throw new NetworkFailure('TLS', `the fingerprint to trust must be a SHA-256 of 64 hex digits: ${fingerprint}`);
}

const nameOf = (distinguished: string | undefined): string =>
  oneLine(distinguished?.replaceAll('\n', ', ') ?? 'no name');

function whyUntrusted(code: string, shown: X509Certificate, url: URL): string {
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return `is for ${oneLine(shown.subjectAltName ?? nameOf(shown.subject))}, not for ${hostOf(url)} (${code}).`;
  }
  if (code === 'CERT_HAS_EXPIRED') return `has expired, or its issuer's has (${code}). It runs to ${shown.validTo}.`;
  if (code === 'CERT_NOT_YET_VALID') return `is not valid before ${shown.validFrom} (${code}).`;
  const what =
    code === 'DEPTH_ZERO_SELF_SIGNED_CERT' ? 'is self-signed' : `is from ${nameOf(shown.issuer)}, which is not trusted`;
  const system = canReadSystemCas()
    ? ''
    : ` Node ${process.versions.node} cannot read the system's certificates; 22.15 and later can.`;
  return `${what} (${code}).${system}`;
}

export interface Peer {
  url: URL;
  /** The server must present the trusted fingerprint. Other peers may also present a valid certificate. */
  isServer: boolean;
  /** Withholds the client certificate. */
  anonymous: boolean;
}

export type OpenSocket = { socket: Socket; description?: string };

/** Applies one server's TLS settings. */
export class Trust {
  readonly #settings: TlsSettings;
  readonly #contexts = new Map<string, Promise<tls.SecureContext>>();

  constructor(settings: TlsSettings = {}) {
    this.#settings = settings;
  }

  #context({ anonymous, isServer }: Peer): Promise<tls.SecureContext> {
    const { caFile, certFile, keyFile, fingerprint } = this.#settings;
    const settings = { caFile, ...(!anonymous && { certFile, keyFile }), ...(isServer && { fingerprint }) };
    const key = JSON.stringify(settings);
    const context = this.#contexts.get(key) ?? contextOf(settings);
    this.#contexts.set(key, context);
    return context.catch((error: unknown) => {
      throw new NetworkFailure('TLS', messageOf(error));
    });
  }

  /** Returns the socket only after its certificate is checked, so that nothing can be sent before. */
  async secure(plain: Socket, peer: Peer, limits: DialLimits): Promise<OpenSocket> {
    const host = hostOf(peer.url);
    let socket: tls.TLSSocket | undefined;
    try {
      const secured = tls.connect({
        socket: plain,
        host,
        servername: isIP(host) ? undefined : host,
        secureContext: await this.#context(peer),
        ALPNProtocols: ['http/1.1'],
        // #check decides, since Node's own rejection would not give access to the certificate.
        rejectUnauthorized: false,
      });
      socket = secured;
      await stageOf(secured, limits, (resolve) => secured.once('secureConnect', resolve));
      return { socket, description: `${socket.getProtocol()}, ${this.#check(socket, peer)}` };
    } catch (error) {
      (socket ?? plain).destroy();
      throw error instanceof NetworkFailure ? error : handshakeFailure(error, peer.url);
    }
  }

  /** Says why the certificate is trusted, or throws. */
  #check(socket: tls.TLSSocket, { url, isServer }: Peer): string {
    const shown = socket.getPeerX509Certificate();
    if (!shown) throw new NetworkFailure('TLS', `${url.host} showed no certificate.`);
    const { fingerprint256: fingerprint, validTo } = shown;
    const trusted = this.#settings.fingerprint;
    if (trusted && hexOf(trusted) === hexOf(fingerprint)) return 'certificate trusted by its fingerprint';
    const pinned = trusted && isServer;
    if (socket.authorized && !pinned) return `certificate from ${nameOf(shown.issuer)}`;

    const code = String(socket.authorizationError);
    const why = pinned ? 'is not the one that is trusted.' : whyUntrusted(code, shown, url);
    const cause = `the certificate of ${url.host} ${why}`;
    const remedy = /ALTNAME|EXPIRED|NOT_YET/.test(code)
      ? 'Have a new one issued'
      : 'Give its authority as the CA file (--ca)';
    // --trust is for the server's certificate, so it is not suggested for other peers.
    if (!isServer) throw new NetworkFailure('TLS', `${cause}\n${remedy}.`);
    const advice = pinned
      ? `Trusted: ${trusted}\nShown:   ${fingerprint}`
      : `${remedy}, or trust just this certificate (--trust) by its SHA-256 fingerprint:\n${fingerprint}`;
    const names = { subject: nameOf(shown.subject), issuer: nameOf(shown.issuer) };
    const certificate: Certificate = { host: url.host, ...names, validTo, fingerprint };
    throw new NetworkFailure('TLS', `${cause}\n${advice}`, certificate);
  }
}
