export type Header = [name: string, value: string];

export interface HttpHead {
  startLine: string;
  /** Only in a request, like `target`. */
  method?: string;
  /** The path and query. */
  target?: string;
  status?: number;
  /** In order, with their letter case and repeats. */
  headers: Header[];
}

export const formatHead = (startLine: string, headers: readonly Header[]): string =>
  `${[startLine, ...headers.map(([name, value]) => `${name}: ${value}`)].join('\r\n')}\r\n\r\n`;

export function parseHead(text: string): HttpHead {
  const [startLine = '', ...lines] = text.split('\r\n');
  const headers = lines.filter(Boolean).map((line): Header => {
    const colon = line.indexOf(':');
    return [line.slice(0, colon), line.slice(colon + 1).trim()];
  });
  const [first = '', second = ''] = startLine.split(' ');
  return first.startsWith('HTTP/')
    ? { startLine, status: Number(second), headers }
    : { startLine, method: first, target: second, headers };
}

/** `name` is in lower case. */
export const headerOf = (head: HttpHead | undefined, name: string): string | undefined =>
  head?.headers.find(([candidate]) => candidate.toLowerCase() === name)?.[1];

export const mediaTypeOf = (head: HttpHead | undefined): string | undefined =>
  headerOf(head, 'content-type')?.split(';')[0]?.trim().toLowerCase();

export const isSuccess = (status: number | undefined): boolean => status !== undefined && status >= 200 && status < 300;

export const isEventStream = (head: HttpHead | undefined): boolean => mediaTypeOf(head) === 'text/event-stream';
