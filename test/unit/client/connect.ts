import { onTestFinished } from 'vitest';
import { Findings } from '#core/analysis/rules/findings.ts';
import { toText } from '#core/base/utf8.ts';
import { Connection, type ConnectionOptions } from '#core/client/connection.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import type { ParsedFrame } from '#core/protocol/parsed-frame.ts';
import { Recording } from '#core/trace/recording.ts';

/** A connection that is not open yet, and is closed after the test. */
export function prepare(config: ServerConfig, options?: ConnectionOptions, path?: string) {
  const trace = new Recording(path);
  const { model } = trace;
  const findings = new Findings(model);
  const connection = new Connection(config, trace, options);
  const seen: ParsedFrame[] = [];
  model.observe((each) => seen.push(each));
  onTestFinished(async () => {
    await connection.close();
    findings.close();
    trace.close();
  });
  return {
    connection,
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
