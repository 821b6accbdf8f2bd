import { parseAnswers } from '#core/client/inputs/from-data.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import { isRevision, REVISIONS } from '#core/protocol/revisions.ts';
import type * as Api from './api.d.ts';
import { TestClient } from './client.ts';

export type * from './api.d.ts';
export { ServerError } from './client.ts';

function configOf(target: Api.Target): ServerConfig {
  if (typeof target === 'object' && target !== null) {
    if ('command' in target) return { ...target, transport: 'stdio', args: target.args ?? [] };
    if ('url' in target) return { ...target, transport: target.transport ?? 'auto' };
    if ('demo' in target) return { transport: 'demo', faulty: target.demo === 'faulty' };
  }
  throw new TypeError('The target must be { command, args }, { url } or { demo: true }.');
}

export const connect: typeof Api.connect = async (target, { trace, answers = {}, ...settings } = {}) => {
  const { revision } = settings;
  if (revision !== undefined && !isRevision(revision))
    throw new TypeError(`The revision must be one of ${REVISIONS.join(', ')}.`);
  return new TestClient({ ...configOf(target), ...settings }, parseAnswers(answers), trace).open();
};
