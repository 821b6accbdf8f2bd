import { onTestFinished } from 'vitest';
import { toText } from '#core/base/utf8.ts';
import type { ConnectionOptions } from '#core/client/connection.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import type { ParsedFrame } from '#core/protocol/parsed-frame.ts';
import { requestOf } from '#core/session/operations/index.ts';
import { ServerSession } from '#core/session/server-session.ts';

/** A connection that is not open yet, and is closed after the test. */
export function prepare(config: ServerConfig, options?: ConnectionOptions, path?: string) {
  const session = new ServerSession(config, { ...options, path });
  const { trace, findings, connection } = session;
  const { model } = trace;
  const seen: ParsedFrame[] = [];
  model.observe((each) => seen.push(each));
  onTestFinished(() => session.close());
  return {
    session,
    connection,
    perform: (method: string, params?, options?) => session.perform(requestOf(method, params), options),
    trace,
    model,
    seen,
    read: (uri = 'kb://a') => connection.request('resources/read', { uri }),
    texts: (kind: string) => seen.filter((each) => each.kind === kind).map(({ frame }) => toText(frame.bytes)),
    events: (type: string) => seen.flatMap(({ event }) => (event?.type === type ? [event] : [])),
    steps: () => model.run.steps.map(({ name, state }) => `${name} ${state}`),
    rules: () => {
      findings.settle();
      return findings.list().map(({ rule }) => rule);
    },
    /** Settles with the first frame that fits, earlier ones included. */
    until: (fits: (seen: ParsedFrame) => unknown) =>
      new Promise<ParsedFrame>((resolve) => {
        const earlier = seen.find(fits);
        if (earlier) resolve(earlier);
        else model.observe((each) => fits(each) && resolve(each));
      }),
  };
}

export async function connect(config: ServerConfig, options?: ConnectionOptions) {
  const prepared = prepare(config, options);
  await prepared.connection.open();
  return prepared;
}
