/** URIs that share a path. Its children are worked out only when it is opened. */
export interface Folder {
  /** What all its URIs start with, up to and including a slash. */
  prefix: string;
  /** Positions in the list. */
  members: number[];
}

export type UriAt = (position: number) => string | undefined;

/** The end of the path segment that starts at `from`, or -1 when it is the last. A scheme counts as a segment. */
function segmentEnd(uri: string, from: number): number {
  let end = uri.indexOf('/', from);
  if (end < 0) return -1;
  while (uri[end] === '/') end++;
  return end < uri.length ? end : -1;
}

/** The folders and entries directly in `folder`, in the server's order. A folder of one entry is that entry. */
function childrenOf(folder: Folder, uriAt: UriAt): (Folder | number)[] {
  const children: (Folder | number)[] = [];
  const byPrefix = new Map<string, Folder>();
  let last: Folder | undefined;
  for (const position of folder.members) {
    const uri = uriAt(position) ?? '';
    const end = segmentEnd(uri, folder.prefix.length);
    if (end < 0) {
      children.push(position);
      continue;
    }
    // Neighbours mostly share a folder, which spares a look-up.
    if (last?.prefix.length !== end || !uri.startsWith(last.prefix)) {
      const prefix = uri.slice(0, end);
      last = byPrefix.get(prefix);
      if (!last) {
        last = { prefix, members: [] };
        byPrefix.set(prefix, last);
        children.push(last);
      }
    }
    last.members.push(position);
  }
  return children.map((child) =>
    typeof child !== 'number' && child.members.length === 1 ? (child.members[0] as number) : child,
  );
}

/** Skips folders whose only child is a folder, and returns the one reached with its children. */
export function descend(start: Folder, uriAt: UriAt): { folder: Folder; children: (Folder | number)[] } {
  let folder = start;
  let children = childrenOf(folder, uriAt);
  for (let only = children[0]; children.length === 1 && typeof only === 'object'; only = children[0]) {
    folder = only;
    children = childrenOf(folder, uriAt);
  }
  return { folder, children };
}
