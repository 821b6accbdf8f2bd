import type { GetPromptRequest, GetPromptResult, Prompt } from '@modelcontextprotocol/sdk/types.js';
import { invalidParams } from './refusal.ts';
import { library, ticketUri } from './resources.ts';

export const DRAFT_REPLY: Prompt = {
  name: 'draft_reply',
  title: 'Draft a reply',
  description: 'Asks for a reply to the requester of a ticket.',
  arguments: [
    { name: 'ticket', description: 'The id of the ticket, such as T-2', required: true },
    { name: 'tone', description: 'How the reply should sound; friendly unless given' },
  ],
};

export function getPrompt({ name, arguments: args }: GetPromptRequest['params']): GetPromptResult {
  if (name !== DRAFT_REPLY.name) throw invalidParams(`Unknown prompt: ${name}`);
  if (!args?.ticket) throw invalidParams('Missing required argument: ticket');
  const resource = library.read(ticketUri(args.ticket))?.[0];
  if (!resource) throw invalidParams(`There is no ticket ${args.ticket}`);
  const text = `Draft a ${args.tone || 'friendly'} reply to this ticket. Say what happens next, and by when.`;
  return {
    description: `A reply to ${args.ticket}`,
    messages: [
      { role: 'user', content: { type: 'resource', resource } },
      { role: 'user', content: { type: 'text', text } },
    ],
  };
}
