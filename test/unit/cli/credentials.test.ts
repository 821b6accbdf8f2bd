import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scripted } from '#test/servers/script.ts';
import { scriptedHttp } from '#test/servers/scripted-http.ts';
import { scratch } from '../scratch.ts';
import { sonde, target } from './run.ts';

const LONG = `long-${'secret-1'.repeat(200)}`;

async function expectNoSecret(command: string, ...args: string[]) {
  const trace = join(scratch(), 'trace.sonde');
  const { stderr } = await sonde([command, '--trace', trace, ...args]);
  for (const written of [stderr, readFileSync(trace, 'utf8')]) {
    expect(written).toContain('[redacted:');
    expect(written).not.toContain('secret-1');
  }
}

const printsKey = scripted(() => console.error(`Bad key: ${process.env.API_KEY}`) ?? process.exit(1));

test.each([
  ['of several lines', 'first-secret-1\nsecond-secret-1\n'],
  ['too long to quote whole', LONG],
])('a credential %s is redacted on stderr', (_, key) =>
  expectNoSecret('list', '--env', `API_KEY=${key}`, ...target(printsKey)),
);

test('a token too long to quote whole is redacted in a refusal', async () => {
  await using server = await scriptedHttp(({ request, response }) =>
    response.writeHead(500).end(`Bad token: ${request.headers['x-api-key']}`),
  );
  await expectNoSecret('list', server.url, '--header', `X-Api-Key: ${LONG}`);
});

test('a credential is redacted in the refusal of a subscription', () => {
  const refuses = scripted((s) => {
    s.on['resources/subscribe'] = (_, id) => s.fail(id, 1, `Not for ${process.env.API_KEY}`);
  });
  return expectNoSecret('watch', 'kb://a', '--env', 'API_KEY=env-secret-1', ...target(refuses));
});
