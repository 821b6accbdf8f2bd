import type { Example, Script } from './script.ts';

const lists =
  (...resources: object[]) =>
  (s: Script) =>
    s.call('resources/list', {}, { resources });
const GOOD = { uri: 'desk://a', name: 'a' };

/** hosts.test.ts runs these, as they need a trace on disk and the SDKs. */
export const examples: Record<string, Example> = {
  'hosts/sdk-rejects': {
    fail: [
      lists(GOOD, { ...GOOD, title: null }),
      // Legal, but the SDK wants a time zone.
      lists({ ...GOOD, annotations: { lastModified: '2025-01-12T15:00:58' } }),
      (s) => s.ask('ping').line({ ...s.reply(), took: 3 }),
      (s) => s.notify('message', { level: 'warn', data: 'a' }),
    ],
    pass: [lists(GOOD, { ...GOOD, extra: null }), (s) => lists({})(s.irregular())],
  },
};
