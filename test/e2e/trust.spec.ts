import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { scripted } from '#test/servers/script.ts';
import { scriptedHttp } from '#test/servers/scripted-http.ts';
import { expect, test } from './app.ts';

test('the page is sandboxed, and may load, open and ask for nothing', async ({ open }) => {
  await using listener = await scriptedHttp();
  const { app, page, ready } = await open(['--demo']);
  await ready();
  expect(
    await page.evaluate(() => ['require', 'process', 'Buffer', 'ipcRenderer'].filter((name) => name in window)),
  ).toEqual([]);
  expect(
    await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences()),
  ).toMatchObject({
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
  });

  const outcomes = await page.evaluate(async (url) => {
    const outcome = (work: Promise<unknown>) => work.then(() => 'allowed').catch(() => 'refused');
    const script = Object.assign(document.createElement('script'), { textContent: 'window.ran = true' });
    document.body.append(script);
    return {
      inlineScript: 'ran' in window ? 'allowed' : 'refused',
      fetch: await outcome(fetch(url, { mode: 'no-cors' })),
      image: await outcome(Object.assign(new Image(), { src: url }).decode()),
      file: await outcome(fetch('file:///')),
      outsideTheApp: (await fetch('/..%2f..%2fpackage.json')).ok ? 'allowed' : 'refused',
      newWindow: window.open(url) ? 'allowed' : 'refused',
      permission: (await Notification.requestPermission()) === 'granted' ? 'allowed' : 'refused',
    };
  }, listener.url);
  expect(Object.entries(outcomes).filter(([, outcome]) => outcome !== 'refused')).toEqual([]);

  const refusal = app.evaluate(
    ({ BrowserWindow }) =>
      new Promise((resolve) =>
        BrowserWindow.getAllWindows()[0].webContents.once('will-frame-navigate', (event) =>
          resolve(event.defaultPrevented),
        ),
      ),
  );
  await app.evaluate(
    ({ BrowserWindow }, url) =>
      void BrowserWindow.getAllWindows()[0].webContents.executeJavaScript(`location.href = ${JSON.stringify(url)}`),
    listener.url,
  );
  expect(await refusal).toBe(true);
  expect(listener.hits).toEqual([]);
});

test('the main process checks what the page asks of it, and nothing listens on a port', async ({ open }) => {
  const { app, page, ready } = await open(['--demo']);
  await ready();
  await app.evaluate(({ shell }) => {
    Object.assign(globalThis, { opened: [] });
    shell.openExternal = async (url) => void globalThis.opened.push(url);
  });
  const addresses = [
    'javascript:void(0)',
    'file:///',
    'demo-scheme://x',
    'http://example.test/',
    'http://127.0.0.1.example.test/',
    { href: 1 },
    'https://example.test/$(1)',
    'http://127.0.0.1:1/',
  ];
  await page.evaluate((all) => Promise.allSettled(all.map((address) => window.desktop.openLink(address))), addresses);
  expect(await app.evaluate(() => globalThis.opened)).toEqual(['https://example.test/$(1)', 'http://127.0.0.1:1/']);

  if (process.platform !== 'linux') return;
  // The main process has the two ports by which this test drives it.
  const engine = await app.evaluate(({ app }) => app.getAppMetrics().find(({ name }) => name === 'Sonde engine')?.pid);
  const held = readdirSync(`/proc/${engine}/fd`).map((descriptor) => readlinkSync(`/proc/${engine}/fd/${descriptor}`));
  const listening = ['tcp', 'tcp6'].flatMap((table) =>
    readFileSync(`/proc/${engine}/net/${table}`, 'utf8')
      .split('\n')
      .map((line) => line.trim().split(/\s+/)),
  );
  expect(listening.filter((columns) => columns[3] === '0A' && held.includes(`socket:[${columns[9]}]`))).toEqual([]);
});

test('markup, script and addresses in names, icons, errors and logs stay text', async ({ open }) => {
  await using listener = await scriptedHttp();
  const markup = `<img src="${listener.url}" onerror="window.ran=1"><b>x</b>`;
  const { command, args } = scripted(
    (s, text, url) => {
      const icons = [
        { src: url },
        { src: 'file:///icon.png' },
        { src: 'javascript:window.ran=1' },
        {
          src: `data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg" onload="top.ran=1"><image href="${url}"/></svg>`,
        },
      ];
      s.on.initialize = ({ protocolVersion }) => ({
        protocolVersion,
        capabilities: { resources: {} },
        instructions: text,
        serverInfo: { name: text, version: text, icons },
      });
      s.on['resources/list'] = () => ({
        resources: [{ uri: 'javascript:window.ran=1', name: text, title: text, description: text, icons }],
      });
      s.on['resources/read'] = (_, id) => {
        console.error(text);
        s.send({ method: 'notifications/message', params: { level: 'error', data: text } });
        s.fail(id, -32603, text);
      };
    },
    markup,
    listener.url,
  );
  const sonde = await open(['--', command, ...args]);
  await sonde.ready();
  await sonde.choose('<img');
  await sonde.handshake.getByRole('button', { name: 'Details' }).click();
  for (const pane of [
    sonde.handshake,
    sonde.catalogue,
    sonde.contents,
    sonde.errors,
    sonde.notifications,
    sonde.output,
  ])
    await expect(pane).toContainText('<b>x</b>');
  await sonde.contents.locator('.descriptor img').evaluate((icon: HTMLImageElement) => icon.decode());
  expect(
    await sonde.page.evaluate(() => ['ran' in window, document.querySelectorAll('b, img:not([src^="data:"])').length]),
  ).toEqual([false, 0]);
  expect(listener.hits).toEqual([]);
});
