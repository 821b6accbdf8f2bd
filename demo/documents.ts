export const POLICY = `# Support policy

Every ticket has **one owning team** and a priority. The clock starts when the ticket is opened.

## Response targets

| Priority | Meaning | First reply | Solved within |
|---|---|---|---|
| Urgent | Nobody can work | 15 minutes | 4 hours |
| High | Money or data is at risk | 1 hour | 1 working day |
| Normal | There is a way round | 4 hours | 3 working days |
| Low | A question or a wish | 1 working day | 10 working days |

## Escalation

1. Write down what you tried, with the \`add_comment\` tool.
2. Page the on-call engineer for an urgent ticket that has had no reply for 15 minutes.
3. Refunds above €500 need the approval of the billing lead.

> Never ask a customer for a password or a full card number.
`;

export const HANDOVER_NOTES = `# Shift handover

- **T-2** is urgent: sign-in is down for one office. The platform team has the new certificate.
- **T-1** is refunded and can be closed once the customer confirms.
- The carrier answers slowly this week, so expect delays on **T-3**.
`;
