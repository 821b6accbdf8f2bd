import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { root } from '#test/servers/start.ts';
import { sonde as command } from '#test/unit/cli/run.ts';
import { expect, test } from './app.ts';

const moduleUrl = (path: string) => JSON.stringify(pathToFileURL(join(root, path)).href);
const DESK = `await import(${moduleUrl('demo/main.ts')});`;
const BROKEN_DESK = `(await import(${moduleUrl('demo/tickets.ts')})).tickets[1].priority = 'low <&>';\n${DESK}`;

test('what is done in the window passes in CI, and fails there once the server breaks', async ({ open, home }) => {
  const [project, clone] = [join(home, 'my project'), join(home, 'clone')];
  mkdirSync(project);
  writeFileSync(join(project, 'server.mjs'), DESK);
  const sonde = await open(['--', process.execPath, join(project, 'server.mjs')]);
  const { page, contents, trace } = sonde;
  await sonde.ready();
  await sonde.choose('tickets/{id}');
  await contents.getByRole('combobox', { name: 'id' }).fill('T-2');
  await page.keyboard.press('Enter');
  await expect(contents).toContainText('urgent');
  await sonde.choose('policy.md');
  await expect(contents).toContainText('Response targets');
  await expect(trace.getByRole('option', { selected: true })).toContainText('policy.md');

  const reads = trace.getByRole('option').filter({ hasText: 'resources/read' });
  await reads.first().click();
  await reads.last().click({ modifiers: ['Shift'] });
  await expect(trace).toContainText(/\d selected/);
  await sonde.command('Save as a scenario');
  const saving = page.getByRole('dialog', { name: 'Save as a scenario' });
  await saving.getByLabel('Test name').fill('the ticket is urgent');
  await sonde.answerDialogs(join(project, 'desk.yaml'));
  await saving.getByRole('button', { name: 'New file…' }).click();
  await expect(saving.getByLabel('Preview')).toHaveValue(
    /args: \[ ?server\.mjs ?\].*name: the ticket is urgent.*priority: urgent.*policy\.md/s,
  );
  const previewed = await saving.getByLabel('Preview').inputValue();
  await saving.getByRole('button', { name: 'Save', exact: true }).click();
  await expect(saving).toBeHidden();
  await sonde.app.close();

  renameSync(project, clone);
  const [file, junit] = [join(clone, 'desk.yaml'), join(home, 'junit.xml')];
  expect(readFileSync(file, 'utf8')).toBe(previewed);
  expect(await command(['test', file])).toMatchObject({ code: 0, stdout: expect.stringContaining('1 passed') });

  writeFileSync(join(clone, 'server.mjs'), BROKEN_DESK);
  const failure = join(home, 'failure.sonde');
  const { code, stdout } = await command(['test', file, '--junit', junit, '--trace', failure]);
  const line = previewed.split('\n').findIndex((each) => each.includes('priority: urgent')) + 1;
  expect(stdout).toContain(`json.priority differs (line ${line})`);
  expect(code).toBe(1);

  const opened = await open([failure]);
  await expect(opened.trace.getByRole('option', { selected: true })).toContainText('desk://tickets/T-2');
  await expect(opened.trace.getByRole('group', { name: 'Response' })).toContainText('low <&>');
  const report = await opened.page.evaluate(
    (xml) => {
      const parsed = new DOMParser().parseFromString(xml, 'application/xml');
      return {
        malformed: parsed.querySelector('parsererror')?.textContent,
        failure: parsed.querySelector('testsuites[failures="1"] > testsuite > testcase > failure')?.textContent,
      };
    },
    readFileSync(junit, 'utf8'),
  );
  expect(report).toEqual({ malformed: undefined, failure: expect.stringContaining('+ "low <&>"') });
});

test("a newcomer runs the demo's file, and another file starts only a command that was shown", async ({
  open,
  home,
}) => {
  const sonde = await open();
  const { page, trace } = sonde;
  const dialog = page.getByRole('dialog', { name: 'Scenarios' });
  const run = () => dialog.getByRole('button', { name: 'Run', exact: true }).click();
  await page.getByRole('button', { name: 'Run the demo’s tests' }).click();
  await expect(dialog.getByText('4 passed', { exact: true })).toBeVisible({ timeout: 30_000 });
  await dialog.getByRole('button', { name: 'The faulty demo' }).click();
  await run();
  await expect(dialog.getByText('4 failed', { exact: true })).toBeVisible({ timeout: 30_000 });
  await dialog.getByRole('option', { name: /a chart/ }).click();
  await expect(dialog).toContainText('+ "image/jpeg"');
  await dialog.getByRole('button', { name: 'Show the failing frame' }).click();
  await expect(trace.getByRole('option', { selected: true })).toContainText('desk://charts/billing.png');

  const file = join(home, 'theirs.yaml');
  const starting = (name) => {
    writeFileSync(join(home, `${name}.mjs`), `(await import('node:fs')).writeFileSync('${name}.ran', '');\n${DESK}`);
    writeFileSync(
      file,
      JSON.stringify({
        server: { command: process.execPath, args: [`${name}.mjs`] },
        tests: [{ name: 'a', steps: [{ send: 'ping' }] }],
      }),
    );
  };
  starting('first');
  await sonde.answerDialogs(file);
  await sonde.command('Open a scenario file');
  await expect(dialog).toContainText('first.mjs');
  starting('second');
  await run();
  await expect(dialog).toContainText(/second\.mjs.*Nothing has run yet/s);
  expect(existsSync(join(home, 'second.ran'))).toBe(false);
  await run();
  await expect(dialog.getByText('1 passed', { exact: true })).toBeVisible({ timeout: 30_000 });
  expect(['first', 'second'].map((name) => existsSync(join(home, `${name}.ran`)))).toEqual([false, true]);
});
