import type { CompleteRequest, CompleteResult } from '@modelcontextprotocol/sdk/types.js';
import { DRAFT_REPLY } from './prompts.ts';
import { invalidParams } from './refusal.ts';
import { CHART_TEMPLATE, TICKET_TEMPLATE } from './resources.ts';
import { TEAMS, tickets } from './tickets.ts';

const ticketIds = tickets.map(({ id }) => id);

const CHOICES = [
  { owner: TICKET_TEMPLATE, argument: 'id', values: ticketIds },
  { owner: CHART_TEMPLATE, argument: 'team', values: TEAMS },
  { owner: DRAFT_REPLY.name, argument: 'ticket', values: ticketIds },
  { owner: DRAFT_REPLY.name, argument: 'tone', values: ['brief', 'formal', 'friendly'] },
];

export function complete({ ref, argument }: CompleteRequest['params']): CompleteResult {
  const owner = ref.type === 'ref/prompt' ? ref.name : ref.uri;
  const choices = CHOICES.find((entry) => entry.owner === owner && entry.argument === argument.name);
  if (!choices) throw invalidParams(`${owner} has no argument "${argument.name}" to complete`);
  const values = choices.values.filter((value) => value.toLowerCase().startsWith(argument.value.toLowerCase()));
  return { completion: { values, total: values.length, hasMore: false } };
}
