import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { describe, expect, onTestFinished, test } from 'vitest';
import { isModern, META, REVISIONS } from '#core/protocol/revisions.ts';

const SCHEMAS = new URL('../../../../shared/data/schema/', import.meta.url);

const EXCHANGES = [
  ['resources/list', {}, 'ListResourcesResult'],
  ['resources/templates/list', {}, 'ListResourceTemplatesResult'],
  ['resources/read', { uri: 'desk://handover' }, 'ReadResourceResult'],
  ['tools/list', {}, 'ListToolsResult'],
  ['tools/call', { name: 'add_comment', arguments: { ticket: 'T-2', text: 'On it' } }, 'CallToolResult'],
  ['prompts/list', {}, 'ListPromptsResult'],
  ['prompts/get', { name: 'draft_reply', arguments: { ticket: 'T-2' } }, 'GetPromptResult'],
  [
    'completion/complete',
    { ref: { type: 'ref/prompt', name: 'draft_reply' }, argument: { name: 'tone', value: '' } },
    'CompleteResult',
  ],
];

describe.skipIf(!existsSync(SCHEMAS))('the desk fits the published schema (skipped without ../shared/data)', () => {
  test.each(REVISIONS)('%s', async (revision) => {
    const schema = JSON.parse(readFileSync(new URL(`${revision}.json`, SCHEMAS), 'utf8'));
    const ajv = addFormats(new (schema.$defs ? Ajv2020 : Ajv)({ strict: false })).addSchema(schema, 'mcp');
    const modern = isModern(revision);
    const server = spawn(process.execPath, [modern ? 'test/servers/modern-desk.ts' : 'demo/main.ts']);
    onTestFinished(() => void server.kill());

    const _meta = modern ? { [META.protocolVersion]: revision, [META.clientCapabilities]: {} } : undefined;
    const hello = { protocolVersion: revision, capabilities: {}, clientInfo: { name: 'test', version: '1' } };
    const opening = modern ? ['server/discover', {}, 'DiscoverResult'] : ['initialize', hello, 'InitializeResult'];
    const exchanges = [opening, ...EXCHANGES];
    for (const [id, [method, params]] of exchanges.entries()) {
      server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params: { ...params, _meta } })}\n`);
    }

    let unanswered = exchanges.length;
    for await (const line of createInterface({ input: server.stdout })) {
      const message = JSON.parse(line);
      const type = exchanges[message.id]?.[2] ?? 'ServerNotification';
      ajv.validate(`mcp#/${schema.$defs ? '$defs' : 'definitions'}/${type}`, message.result ?? message);
      expect(ajv.errors, type).toBeNull();
      if ('id' in message && --unanswered === 0) break;
    }
    expect(unanswered).toBe(0);
  });
});
