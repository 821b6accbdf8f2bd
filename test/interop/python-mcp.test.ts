import { expect, test } from 'vitest';
import { watch } from '#core/client/subscriptions.ts';
import { expectDetectedAfterSlowStart, openClient, STATUS } from './client.ts';
import { testCommands } from './commands.ts';

const { stdio } = testCommands('python-mcp');

test('a slow start is detected as 2026-07-28', () => expectDetectedAfterSlowStart(stdio.config, '2026-07-28'));

test('the error with which it ends a subscription when Sonde stops it is no failure', async () => {
  const { connection, texts, errors } = await openClient(stdio.config);
  await watch(connection, STATUS);
  await connection.close();
  expect(texts('error').at(-1)).toContain('Connection closed');
  expect(errors()).toEqual([]);
});
