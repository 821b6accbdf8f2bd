import type { JsonObject } from '#core/base/json/value.ts';
import type { Extension } from '#core/protocol/method.ts';
import { LATEST_LEGACY, LATEST_MODERN } from '#core/protocol/revisions.ts';

const example = (): JsonObject => ({ taskId: 'TASK_ID' });
const IN_CORE = { from: 'both', since: LATEST_LEGACY, until: LATEST_LEGACY } as const;
const IN_BOTH = { from: 'both', since: LATEST_LEGACY, subject: 'taskId', example } as const;
const EPOCH = new Date(0).toISOString();

/** Tasks are part of 2025-11-25, and an extension from 2026-07-28 on. */
export const tasksExtension: Extension = {
  id: 'io.modelcontextprotocol/tasks',
  methods: {
    'tasks/list': IN_CORE,
    'tasks/get': IN_BOTH,
    'tasks/result': { ...IN_CORE, toolResult: true, example },
    'tasks/cancel': IN_BOTH,
    'tasks/update': {
      from: 'client',
      since: LATEST_MODERN,
      subject: 'taskId',
      example: () => ({ ...example(), inputResponses: {} }),
    },
    'notifications/tasks': { from: 'server' },
    'notifications/tasks/status': {
      ...IN_CORE,
      example: () => ({ ...example(), status: 'working', createdAt: EPOCH, lastUpdatedAt: EPOCH, ttl: null }),
    },
  },
};
