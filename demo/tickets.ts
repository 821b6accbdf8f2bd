export const TEAMS = ['billing', 'platform', 'shipping'] as const;
export type Team = (typeof TEAMS)[number];

export interface Ticket {
  id: string;
  subject: string;
  status: 'open' | 'waiting' | 'solved';
  priority: 'urgent' | 'high' | 'normal' | 'low';
  team: Team;
  requester: string;
  opened: string;
  description: string;
  tags: string[];
  comments: { text: string }[];
}

/** Held in memory, so a restart resets the desk. */
export const tickets: Ticket[] = [
  {
    id: 'T-1',
    subject: 'Charged twice for the September invoice',
    status: 'waiting',
    priority: 'high',
    team: 'billing',
    requester: 'Accounts payable',
    opened: '2026-09-07T08:14:00Z',
    description: 'The card statement shows two charges of €249.00 for invoice 4471, one minute apart.',
    tags: ['refund', 'card'],
    comments: [
      { text: 'The payment was retried after a gateway timeout, and both attempts went through.' },
      { text: 'Refund issued. Waiting for the customer to confirm that it arrived.' },
    ],
  },
  {
    id: 'T-2',
    subject: 'Single sign-on loops back to the login page',
    status: 'open',
    priority: 'urgent',
    team: 'platform',
    requester: 'IT administrator',
    opened: '2026-09-08T06:52:00Z',
    description: 'Nobody in the Zürich office can sign in since the identity provider rotated its certificate.',
    tags: ['sso', 'outage'],
    comments: [],
  },
  {
    id: 'T-3',
    subject: 'Parcel marked as delivered but not received',
    status: 'open',
    priority: 'normal',
    team: 'shipping',
    requester: 'Office manager',
    opened: '2026-09-08T09:30:00Z',
    description: 'Tracking shows order 88213 as delivered on Friday evening, when the building was closed.',
    tags: ['carrier'],
    comments: [{ text: 'Asked the carrier for the proof of delivery.' }],
  },
  {
    id: 'T-4',
    subject: 'CSV export drops leading zeros from postcodes',
    status: 'solved',
    priority: 'low',
    team: 'platform',
    requester: 'Data analyst',
    opened: '2026-09-03T13:05:00Z',
    description: 'Postcode 01067 appears as 1067 in the customer export.',
    tags: ['export'],
    comments: [{ text: 'The file is right; the spreadsheet reads the column as numbers. Sent the import steps.' }],
  },
  {
    id: 'T-5',
    subject: 'Add a VAT number to past invoices',
    status: 'open',
    priority: 'normal',
    team: 'billing',
    requester: 'Finance controller',
    opened: '2026-09-08T11:47:00Z',
    description: 'The auditors need the invoices from January to June reissued with the VAT number.',
    tags: ['invoice', 'tax'],
    comments: [],
  },
];

/** Tickets a day over the last two weeks, oldest first. */
export const VOLUME: Record<Team, { opened: number[]; solved: number[] }> = {
  billing: {
    opened: [14, 17, 15, 19, 27, 9, 6, 22, 18, 16, 15, 13, 5, 4],
    solved: [12, 15, 16, 16, 20, 12, 8, 21, 22, 18, 16, 14, 7, 5],
  },
  platform: {
    opened: [11, 12, 16, 13, 10, 4, 3, 15, 28, 24, 17, 12, 6, 5],
    solved: [12, 11, 14, 15, 11, 5, 3, 12, 17, 23, 22, 17, 8, 6],
  },
  shipping: {
    opened: [21, 18, 16, 17, 20, 12, 7, 25, 19, 17, 18, 22, 13, 8],
    solved: [17, 19, 18, 17, 18, 11, 9, 20, 22, 19, 18, 19, 14, 10],
  },
};
