export const SERVER_INFO = { name: 'support-desk', title: 'Support desk', version: '1.0.0' };

export const CAPABILITIES = { resources: { subscribe: true }, tools: {}, prompts: {}, completions: {}, logging: {} };

export const INSTRUCTIONS =
  'A small support desk. Read desk://tickets for the queue, watch a ticket, then call add_comment to change it.';
