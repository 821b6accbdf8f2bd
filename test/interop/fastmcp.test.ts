import { test } from 'vitest';
import { expectDetectedAfterSlowStart } from './client.ts';
import { testCommands } from './commands.ts';

const { stdio } = testCommands('fastmcp');

test('a slow start is detected as 2026-07-28', () => expectDetectedAfterSlowStart(stdio.config, '2026-07-28'));
