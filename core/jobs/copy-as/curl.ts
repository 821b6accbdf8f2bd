import { isUtf8 } from 'node:buffer';
import { toText } from '#core/base/utf8.ts';
import { type HttpCall, httpCallsFor } from './http-calls.ts';
import { commandLines, POSIX, POWERSHELL, powerShellString, printfFormat, type Shell, UNPASTABLE } from './shells.ts';
import type { CopySource } from './source.ts';

/** Linux allows one argument 128 KiB. `printf` is part of the shell, and has no such limit. */
const LONGEST_ARGUMENT = 100_000;

const isPlainText = (bytes: Uint8Array): boolean => isUtf8(bytes) && toText(bytes).search(UNPASTABLE) < 0;

/** As curl takes them: `Name;` sends an empty header, and `Name:` keeps curl from adding its own. */
function headerLines({ headers, body }: HttpCall): string[] {
  const lacks = (name: string): boolean => !headers.some(([given]) => given.toLowerCase() === name.toLowerCase());
  const withheld = (body ? ['Accept', 'Content-Type'] : ['Accept']).filter(lacks);
  return [
    ...headers.map(([name, value]) => (value === '' ? `${name};` : `${name}: ${value}`)),
    ...withheld.map((name) => `${name}:`),
  ];
}

function tlsArguments({ config }: CopySource, notes: string[]): string[] {
  const { caFile, certFile, keyFile, fingerprint } = (config && 'url' in config && config.tls) || {};
  if (fingerprint) notes.push('curl cannot trust a certificate by its fingerprint. Add --cacert with the certificate.');
  const files = Object.entries({ '--cacert': caFile, '--cert': certFile, '--key': keyFile });
  return files.flatMap(([option, file]) => (file ? [option, file] : []));
}

function curlParts(program: string, { quote }: Shell, call: HttpCall, tls: string[], headers: string[]): string[] {
  const { method, url, body, session } = call;
  const options = [
    ...['--silent', '--show-error', '--no-buffer'],
    ...(/[[\]{}]/.test(url) ? ['--globoff'] : []),
    ...(session === 'opens' ? ['--include'] : []),
    ...(method === (body ? 'POST' : 'GET') ? [] : ['--request', method]),
    ...tls,
  ];
  return [
    [program, ...[...options, url].map(quote)].join(' '),
    ...headers.map((line) => `--header ${quote(line)}`),
    ...(session === 'uses' ? ['--header "Mcp-Session-Id: $session"'] : []),
  ];
}

export function curlForPosix(source: CopySource, notes: string[]): string {
  const tls = tlsArguments(source, notes);
  const commands = httpCallsFor(source, notes).map((call, position, all) => {
    const { body, session } = call;
    const piped = body && (body.length > LONGEST_ARGUMENT || !isPlainText(body));
    const program = piped ? `printf ${printfFormat(body)} | curl` : 'curl';
    const parts = curlParts(program, POSIX, call, tls, headerLines(call));
    if (body) parts.push(piped ? '--data-binary @-' : `--data-raw ${POSIX.quote(toText(body))}`);
    if (session !== 'opens') return commandLines(POSIX, position < all.length - 1 ? [...parts, '>/dev/null'] : parts);
    const capture = `| tr -d '\\r' | sed -n 's/^[Mm][Cc][Pp]-[Ss][Ee][Ss][Ss][Ii][Oo][Nn]-[Ii][Dd]: *//p'`;
    return `session=$(${commandLines(POSIX, [...parts, capture])})`;
  });
  return commands.join('\n');
}

const writeFile = (variable: string, bytes: Uint8Array): string =>
  isUtf8(bytes) && toText(bytes).replace(/[ -~]+/g, '').length < 200
    ? `[IO.File]::WriteAllText(${variable}, ${powerShellString(toText(bytes))})`
    : `[IO.File]::WriteAllBytes(${variable}, [Convert]::FromBase64String('${Buffer.from(bytes).toString('base64')}'))`;

/** Windows PowerShell 5.1 strips the double quotes from an argument, so whatever may hold one goes in a file. */
export function curlForPowerShell(source: CopySource, notes: string[]): string {
  const tls = tlsArguments(source, notes);
  const files = new Set<string>();
  const commands = httpCallsFor(source, notes).flatMap((call, position, all) => {
    const lines = headerLines(call);
    const inFile = lines.some((line) => /["\\]/.test(line));
    const parts = curlParts('curl.exe', POWERSHELL, call, tls, inFile ? [] : lines);
    const writes: string[] = [];
    const pass = (option: string, variable: string, bytes: Uint8Array): void => {
      files.add(variable);
      writes.push(writeFile(variable, bytes));
      parts.push(`${option} "@${variable}"`);
    };
    if (inFile) pass('--header', '$headers', Buffer.from(lines.join('\n')));
    if (call.body) pass('--data-binary', '$body', call.body);
    const command = commandLines(POWERSHELL, parts);
    if (call.session !== 'opens') return [...writes, position < all.length - 1 ? `${command} | Out-Null` : command];
    return [
      ...writes,
      `$reply = @(${command})`,
      `$session = @($reply -match '^mcp-session-id:')[0] -replace '^.*?: *'`,
    ];
  });
  const created = [...files].map((variable) => `${variable} = [IO.Path]::GetTempFileName()`);
  return [...created, ...commands, ...(files.size > 0 ? [`Remove-Item ${[...files].join(', ')}`] : [])].join('\n');
}
