// The mistakes of the faulty demo. Each is one that real servers make.
import type { Resource } from '@modelcontextprotocol/sdk/types.js';
import { POLICY } from './documents.ts';
import { type Library, library, POLICY_URI } from './resources.ts';

/** Written to stdout, where only messages belong. */
export const STRAY_LOG_LINE = 'INFO  Connected to the ticket database (5 tickets)';

/** The protocol calls this level "warning". */
export const MISSPELT_LOG = { level: 'warn', logger: 'desk', data: 'The search index is 3 days old.' };

const STACK_TRACE = `TypeError: Cannot read properties of undefined (reading 'comments')
    at loadTicket (/srv/desk/tickets.js:42:19)
    at readResource (/srv/desk/server.js:118:12)`;

/** A serialiser wrote null for a member that should have been left out. */
const NULL_MEMBER = { uri: 'desk://macros', name: 'macros', description: null } as unknown as Resource;

/** A file name went into the URI without percent-encoding. */
const RAW_SPACE: Resource = { uri: 'desk://reports/weekly summary.txt', name: 'weekly summary' };

export const faultyLibrary: Library = {
  resources: [...library.resources, NULL_MEMBER, RAW_SPACE],
  // The closing brace is missing.
  resourceTemplates: [...library.resourceTemplates, { uriTemplate: 'desk://teams/{team', name: 'team' }],
  read(uri) {
    // Plain text in `blob`, which must be base64.
    if (uri === POLICY_URI) return [{ uri, mimeType: 'text/markdown', blob: POLICY }];
    // Not JSON, although it says so.
    if (uri === NULL_MEMBER.uri) return [{ uri, mimeType: 'application/json', text: "{'thanks': 'Glad to help!'}" }];
    if (uri === RAW_SPACE.uri) return [{ uri, mimeType: 'text/plain', text: '107 tickets opened, 95 solved.\n' }];
    const contents = library.read(uri);
    // An uncaught exception, which the SDK sends as -32603, in place of "resource not found".
    if (!contents) throw new Error(STACK_TRACE);
    // A PNG that claims to be a JPEG.
    return contents.map((item) => (item.mimeType === 'image/png' ? { ...item, mimeType: 'image/jpeg' } : item));
  },
};
