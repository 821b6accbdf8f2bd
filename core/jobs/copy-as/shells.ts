// Quoting that keeps any text one argument. No control character reaches the terminal that it is pasted into.

export interface Shell {
  quote(text: string): string;
  continuation: string;
}

/** Control characters, and those that reorder or hide text. */
export const UNPASTABLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]+/gu;

function requireArgument(text: string): void {
  if (text.includes('\0')) throw new Error('It holds a NUL character, which no command line can carry.');
}

/** A quoted format with which `printf` writes just these bytes. */
export function printfFormat(bytes: Uint8Array): string {
  const octal = (character: string): string => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return `'${Buffer.from(bytes)
    .toString('latin1')
    .replace(/[^ -~]|['%\\]|^-/g, octal)}'`;
}

export const POSIX: Shell = {
  continuation: ' \\',
  quote(text) {
    requireArgument(text);
    if (/^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text)) return text;
    // A command substitution would drop a line feed, and within quotes one does no harm.
    const spell = (found: string): string =>
      found.replace(/[^\n]+/g, (controls) => `'"$(printf ${printfFormat(Buffer.from(controls))})"'`);
    return `'${text.replaceAll("'", "'\\''").replace(UNPASTABLE, spell)}'`;
  },
};

/** PowerShell takes typographic quotes for plain ones, and reads a script without a BOM in the ANSI code page. */
export function powerShellString(text: string): string {
  const spell = (found: string): string =>
    `' + ${found.replace(/./gs, (unit) => `[char]0x${unit.charCodeAt(0).toString(16)} + `)}'`;
  const quoted = `'${text.replaceAll("'", "''").replace(/[^ -~]+/g, spell)}'`;
  return /[^ -~]/.test(text) ? `(${quoted})` : quoted;
}

export const POWERSHELL: Shell = {
  continuation: ' `',
  quote(text) {
    requireArgument(text);
    // A bare number would be converted, and a bare `--` is PowerShell's own.
    return /^(?:--)?[A-Za-z][\w/-]*$/.test(text) ? text : powerShellString(text);
  },
};

/** One line for each part. The parts must be quoted already. */
export const commandLines = ({ continuation }: Shell, parts: string[]): string => parts.join(`${continuation}\n  `);
