import type { ReadResourceResult, Resource, ResourceTemplate } from '@modelcontextprotocol/sdk/types.js';
import { volumeChart } from './chart.ts';
import { HANDOVER_NOTES, POLICY } from './documents.ts';
import { TEAMS, type Team, tickets } from './tickets.ts';

type Contents = ReadResourceResult['contents'];

export interface Library {
  resources: Resource[];
  resourceTemplates: ResourceTemplate[];
  /** Undefined when there is no such resource. */
  read(uri: string): Contents | undefined;
}

export const DIRECTORY_URI = 'desk://tickets';
export const POLICY_URI = 'desk://policy.md';
export const TICKET_TEMPLATE = 'desk://tickets/{id}';
export const CHART_TEMPLATE = 'desk://charts/{team}.png';
const HANDOVER_URI = 'desk://handover';

export const ticketUri = (id: string): string => TICKET_TEMPLATE.replace('{id}', id);

function json(uri: string, value: unknown): Contents[number] {
  return { uri, mimeType: 'application/json', text: JSON.stringify(value, null, 2) };
}

function chart(uri: string, team: Team): Contents[number] {
  return { uri, mimeType: 'image/png', blob: volumeChart(team).toString('base64') };
}

function directory(): unknown {
  const entries = tickets.map(({ id, subject, status, priority, team, comments }) => {
    return { id, subject, status, priority, team, commentCount: comments.length, uri: ticketUri(id) };
  });
  return { total: entries.length, tickets: entries };
}

function handover(): Contents {
  const queue = tickets
    .filter(({ status }) => status !== 'solved')
    .map(({ id, priority, team, subject }) => `${id},${priority},${team},${subject}\n`);
  return [
    { uri: `${HANDOVER_URI}/notes.md`, mimeType: 'text/markdown', text: HANDOVER_NOTES },
    { uri: `${HANDOVER_URI}/queue.csv`, mimeType: 'text/csv', text: `id,priority,team,subject\n${queue.join('')}` },
    chart(`${HANDOVER_URI}/volume.png`, 'platform'),
  ];
}

function read(uri: string): Contents | undefined {
  if (uri === DIRECTORY_URI) return [json(uri, directory())];
  if (uri === POLICY_URI) return [{ uri, mimeType: 'text/markdown', text: POLICY }];
  if (uri === HANDOVER_URI) return handover();
  const ticket = tickets.find(({ id }) => uri === ticketUri(id));
  if (ticket) return [json(uri, ticket)];
  const team = TEAMS.find((name) => uri === CHART_TEMPLATE.replace('{team}', name));
  if (team) return [chart(uri, team)];
  const part = uri.startsWith(HANDOVER_URI) && handover().find((item) => item.uri === uri);
  return part ? [part] : undefined;
}

export const library: Library = {
  resources: [
    {
      uri: DIRECTORY_URI,
      name: 'tickets',
      title: 'Ticket directory',
      description: 'Every ticket, with its status, team and address.',
      mimeType: 'application/json',
      annotations: { audience: ['user', 'assistant'], priority: 0.9 },
    },
    {
      uri: POLICY_URI,
      name: 'policy.md',
      title: 'Support policy',
      description: 'Response targets and when to escalate.',
      mimeType: 'text/markdown',
      size: Buffer.byteLength(POLICY),
      annotations: { audience: ['assistant'], priority: 0.6, lastModified: '2026-09-01T09:00:00Z' },
    },
    {
      uri: HANDOVER_URI,
      name: 'handover',
      title: 'Shift handover',
      description: 'Three parts in one read: notes, the queue as CSV, and a chart.',
    },
  ],
  resourceTemplates: [
    {
      uriTemplate: TICKET_TEMPLATE,
      name: 'ticket',
      title: 'Ticket',
      description: 'One ticket with its comments. Watch it, then call add_comment.',
      mimeType: 'application/json',
    },
    {
      uriTemplate: CHART_TEMPLATE,
      name: 'volume-chart',
      title: 'Ticket volume chart',
      description: 'Tickets that a team opened and solved on each of the last 14 days.',
      mimeType: 'image/png',
    },
  ],
  read,
};
