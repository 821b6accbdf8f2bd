import { expect, test } from 'vitest';
import { expectDetectedAfterSlowStart, openClient } from './client.ts';
import { testCommands } from './commands.ts';

const { stdio, http } = testCommands('go-sdk');

test('a slow start is detected as 2026-07-28', () => expectDetectedAfterSlowStart(stdio.config, '2026-07-28'));

test('a discovery that succeeds without offering 2026-07-28 leads on to initialize', async () => {
  const { model, steps, errors } = await openClient(http.config);
  expect(model.pairing.exchanges[0]).toMatchObject({ method: 'server/discover', state: 'ok' });
  expect(steps()).toEqual(['connect ok', 'server/discover neutral', 'initialize ok', 'notifications/initialized ok']);
  expect(errors()).toEqual([]);
});
